"%s is negative; give a length of time such as 30m": {code: duration.negative, zh: "%s 不能为负数；请填写时长，如 30m"}
"%s has months or years, whose length varies; write days, such as P30D or 30d": {code: duration.varying_unit, zh: "%s 月和年的长度不固定；请用天数，如 30d"}
"%s is longer than the limit of %d years; give a shorter one": {code: duration.too_long, zh: "%s 超过了 %d 年的上限；请填写较短的时长"}
"%s is not a duration; write it like 500ms, 90s, 1h30m, 7d or PT30M": {code: duration.invalid, zh: "%s 不是有效的时长；请写成 90s、1h30m 或 7d"}
"%s is outside the years 1 to 9999 in UTC; check the year": {code: instant.year_out_of_range, zh: "%s 换算成 UTC 后不在 1 到 9999 年之间；请检查年份"}
"%s is not a time; write it like 2027-03-01T09:00:00+08:00, or like 2027-03-01 09:00 with a zone": {code: instant.invalid, zh: "%s 不是有效的时间；请写成 2027-03-01 09:00"}
"%s is not a date in the calendar; check the month and the day": {code: instant.no_such_date, zh: "%s 日历上没有这一天；请检查月和日"}
"%s is not a time of day; those run from 00:00:00 to 23:59:59": {code: instant.no_such_time, zh: "%s 不是有效的时刻；应在 00:00:00 到 23:59:59 之间"}
"%s has an offset that no zone has; write one like +08:00": {code: instant.bad_offset, zh: "%s 的时差不属于任何时区；请写成 +08:00 这样的形式"}
"%s is a wall time without a zone; add a zone such as Asia/Shanghai, or an offset such as +08:00": {code: instant.needs_zone, zh: "%s 没有时区；请指定时区（如 Asia/Shanghai）或时差（如 +08:00）"}
"%s is not a rate; write a whole number from 1 up and a unit, like 100/s, 20/m or 1000/h": {code: rate.invalid, zh: "%s 不是有效的速率；请写成 100/s、20/m 或 1000/h"}
"%s is not a time zone; give an IANA name such as Asia/Shanghai or UTC": {code: zone.unknown, zh: "%s 不是时区；请填写 IANA 名称，如 Asia/Shanghai 或 UTC"}
