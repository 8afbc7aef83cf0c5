"this node has no encryption key; give every node the store's key as %s, or make its first with `duly key new`": {code: key.none_on_node, zh: "本节点没有主密钥；请通过 %s 把存储的主密钥提供给每个节点，或用 `duly key new` 生成第一个"}
"the encryption key %s is lacking on %s; start every node on this version with the same %s": {code: key.lacking_on_nodes, zh: "%[2]s 上缺少主密钥 %[1]s；请以此版本和相同的 %[3]s 启动每个节点"}
