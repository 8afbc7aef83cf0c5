"the store is unavailable": {code: store.unavailable, zh: "存储暂时不可用"}
"must be from 1 to %d; follow next for more": {code: page.limit_out_of_range, zh: "应在 1 到 %d 之间；更多内容请用 next 翻页"}
"is not a cursor of this list; pass the value of next unchanged": {code: page.cursor_invalid, zh: "不是此列表的游标；请原样传入 next 的值"}
