"Download all as": "全部下载为"
"This is too much for Excel. Go back, and download CSV or JSON Lines, or narrow the filter. (%s)": "内容超出了 Excel 的上限。请返回并改为下载 CSV 或 JSON Lines，或缩小筛选范围。（%s）"
