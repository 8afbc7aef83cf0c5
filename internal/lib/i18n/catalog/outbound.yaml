"is given, but the url asks for no TLS; begin the url with https://": {code: outbound.tls_unused, zh: "已填写，但 url 没有使用 TLS；请让 url 以 https:// 开头"}
"could not connect: %w": {code: outbound.not_connected, zh: "无法连接：%w"}
"holds no certificate; give PEM text or ${secret.NAME}, not a file's name": {code: outbound.no_certificate, zh: "不含证书；请填写 PEM 文本或 ${secret.NAME}，而不是文件名"}
"link-local and cloud metadata addresses are never contacted": {code: outbound.forbidden_address, zh: "不允许访问链路本地地址和云元数据地址"}
"%w; use a name that the certificate has, in the URL or in tls.server_name": {code: outbound.wrong_certificate_name, zh: "%w；请在 URL 或 tls.server_name 中使用证书上的名称"}
"%w; give the authority's certificate in tls.ca, or for the whole server in the file that SSL_CERT_FILE names": {code: outbound.unknown_authority, zh: "%w；请把 CA 证书填入 tls.ca；如要对整个服务器生效，请放入 SSL_CERT_FILE 所指的文件"}
"the reply's headers are too long": {code: outbound.headers_too_long, zh: "响应头过长"}
"is not a valid header; a name has no spaces, and a value no line breaks": {code: outbound.bad_header, zh: "不是有效的请求头；名称不能含空格，值不能含换行"}
"is set by Duly; remove it": {code: outbound.reserved_header, zh: "由 Duly 设置；请删除"}
"must be a host's name, with or without a port": {code: outbound.bad_host_header, zh: "应为主机名，可以带端口"}
"must be an http or https URL, such as https://example.com/hook, with special characters percent-encoded": {code: outbound.bad_url, zh: "应为 http 或 https URL，如 https://example.com/hook，特殊字符须做百分号编码"}
"has a port above 65535; check it": {code: outbound.port_too_high, zh: "端口大于 65535；请检查"}
"%s; give the receiver's own address": {code: outbound.forbidden_receiver, zh: "%s；请填写接收方自己的地址"}
"the header %s would hold a control character": {code: outbound.control_in_header, zh: "请求头 %s 会含有控制字符"}
"timed out": {code: outbound.timed_out, zh: "超时"}
"the proxy %s": {code: outbound.proxy, zh: "代理 %s"}
"the proxy %s (from %s; to go round it, list the host in NO_PROXY or set proxy: none)": {code: outbound.environment_proxy, zh: "代理 %s（来自 %s；如要绕过，请把该主机列入 NO_PROXY，或设置 proxy: none）"}
"must be like http://user:password@host:3128, or begin with https:// or socks5://, with no path and with special characters percent-encoded": {code: outbound.bad_proxy, zh: "应写成 http://user:password@host:3128，或以 https:// 或 socks5:// 开头，不带路径，特殊字符须做百分号编码"}
"must have a port from 1 to 65535": {code: outbound.bad_port, zh: "端口应在 1 到 65535 之间"}
"%w; give the proxy's own address": {code: outbound.forbidden_proxy, zh: "%w；请填写代理自己的地址"}
"%s; or write %s for a direct connection": {code: outbound.proxy_setting, zh: "%s；如要直连，请填写 %s"}
"the variable %s: %w": {code: outbound.proxy_variable, zh: "环境变量 %s：%w"}
"it answered HTTP %d; check the user and password in its URL": {code: outbound.proxy_login_refused, zh: "代理返回 HTTP %d；请检查其 URL 中的用户名和密码"}
"it answered HTTP %d; check that it allows this host and port, and can reach them": {code: outbound.proxy_refused, zh: "代理返回 HTTP %d；请确认它允许访问该主机和端口，且能够连通"}
"%w through %s: it answered HTTP %d in the receiver's place": {code: outbound.proxy_answered, zh: "%w（经由%s）：代理代替接收方返回了 HTTP %d"}
"could not connect through %s: %w": {code: outbound.not_connected_through_proxy, zh: "无法经由%s 连接：%w"}
"HTTP %d": {code: outbound.status, zh: "HTTP %d"}
"HTTP %d through %s": {code: outbound.status_through_proxy, zh: "HTTP %d（经由%s）"}
"must be an http or https URL such as %s, and no link-local or cloud metadata address": {code: outbound.bad_base_url, zh: "应为 http 或 https URL，如 %s，且不能是链路本地地址或云元数据地址"}
"the request's path would hold a control character": {code: outbound.control_in_path, zh: "请求的路径会含有控制字符"}
"must be a host and a port, such as broker.example.com:9092": {code: outbound.bad_address, zh: "应为主机和端口，如 broker.example.com:9092"}
"%s; give the server's own address": {code: outbound.forbidden_server, zh: "%s；请填写服务器自己的地址"}
"must be like %s://user:password@host:%s, or %[1]ss://… for TLS, with special characters percent-encoded": {code: outbound.bad_server_url, zh: "应写成 %[1]s://user:password@host:%[2]s，使用 TLS 时写成 %[1]ss://…，特殊字符须做百分号编码"}
"takes no options after ? or #; remove them, or percent-encode the character": {code: outbound.url_options, zh: "不接受 ? 或 # 之后的选项；请删除，或对该字符做百分号编码"}
"is given, but the url asks for no TLS; begin the url with %ss://": {code: outbound.server_tls_unused, zh: "已填写，但 url 没有使用 TLS；请让 url 以 %ss:// 开头"}
"is not a valid path or URL; write a %% of its own as %%25": {code: outbound.bad_link, zh: "不是有效的路径或 URL；单独的 %% 请写成 %%25"}
"leads to %s, and credentials go only to %s; if the service has moved, change the source's url": {code: outbound.leaves_site, zh: "指向 %s，而凭据只会发往 %s；如果服务已迁移，请修改数据源的 url"}
"a redirect %w": {code: outbound.bad_redirect, zh: "重定向%w"}
"was redirected more than %d times; check the source's url and credentials": {code: outbound.too_many_redirects, zh: "被重定向超过 %d 次；请检查数据源的 url 和凭据"}
"the reply was cut off: %w": {code: outbound.reply_cut_off, zh: "响应不完整：%w"}
"the URL's path has a %% that begins no escape; write it as %%25": {code: outbound.stray_percent, zh: "URL 的路径中有不属于转义序列的 %%；请写成 %%25"}
"is required with tls.key": {code: outbound.cert_required, zh: "填了 tls.key 就必须填写"}
"is required with tls.cert": {code: outbound.key_required, zh: "填了 tls.cert 就必须填写"}
"does not make a pair with tls.key; give a certificate and its unencrypted key, each as PEM text or ${secret.NAME}": {code: outbound.bad_key_pair, zh: "与 tls.key 不配对；请填写证书及其未加密的私钥，均为 PEM 文本或 ${secret.NAME}"}
"no answer": {code: outbound.no_answer, zh: "没有应答"}
"it cannot pass on a Host header that differs from an http:// URL's host; remove the header, use https, or set proxy: none": {code: outbound.host_header_through_proxy, zh: "代理无法转发与 http:// URL 的主机不一致的 Host 请求头；请删除该请求头、改用 https，或设置 proxy: none"}
"the proxy itself: %w": {code: outbound.proxy_fault, zh: "代理本身出错：%w"}
"the receiver did not take the request up, and asks for it again": {code: outbound.declined, zh: "接收方没有处理该请求，并要求重发"}
"the connection was closed": {code: outbound.connection_closed, zh: "连接已关闭"}
"%w; the receiver asks for a client certificate, so give one that it trusts in tls.cert and tls.key": {code: outbound.needs_client_certificate, zh: "%w；接收方要求客户端证书，请在 tls.cert 和 tls.key 中填写它信任的证书"}
"%w through %s: %w": {code: outbound.no_answer_through_proxy, zh: "%w（经由%s）：%w"}
"has a #, and what follows that is never sent; remove it, or write the character as %%23": {code: outbound.url_fragment, zh: "含有 #，其后的内容不会被发送；请删除，或把该字符写成 %%23"}
"is the same header as %s, and only one would be sent; remove one of them": {code: outbound.repeated_header, zh: "与 %s 是同一个请求头，只会发送其中一个；请删除其中之一"}
"would replace the user and password in url; remove one of the two": {code: outbound.two_logins, zh: "会覆盖 url 中的用户名和密码；请删除其中之一"}

"%w: %w": "%w：%w"
