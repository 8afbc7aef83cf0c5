"Pause it, and say why": "暂停并说明原因"
"Paused by %s at %s.": "由 %s 于 %s 暂停。"
"Say why it is paused": "说明暂停原因"
