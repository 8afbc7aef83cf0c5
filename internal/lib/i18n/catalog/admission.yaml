"the body stopped for %.0f seconds, or came at less than %d KiB a second; nothing was done, so send it again": {code: request.body_stalled, zh: "请求体停顿了 %.0f 秒，或传输速度低于每秒 %d KiB；未做任何处理，请重新发送"}
"the body was cut short; send it again": {code: request.body_cut_short, zh: "请求体不完整；请重新发送"}
"this node has too many requests in hand; nothing was done, so send it again shortly": {code: busy.node, zh: "此节点正在处理的请求过多；未做任何处理，请稍后重新发送"}
"this namespace has its whole share of the node in use; nothing was done, so send fewer requests at once": {code: busy.namespace, zh: "此命名空间在该节点上的配额已用满；未做任何处理，请减少并发请求"}
"this token or user has its whole share of the node in use; nothing was done, so send fewer requests at once": {code: busy.caller, zh: "此令牌或用户在该节点上的配额已用满；未做任何处理，请减少并发请求"}
