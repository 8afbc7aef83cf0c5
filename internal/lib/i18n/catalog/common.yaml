# Each entry has an English phrase as its key. Its value is the Chinese, or {code, zh} for a phrase that can be stored or
# given to an API caller. A released code keeps its meaning and its arguments. docs/internals.md has the rules.

# These put other texts together.
"%s: %s": "%s：%s"
"%s: %w": "%s：%w"
"%s; %s": "%s；%s"
"%s, %s": "%s，%s"
"%s (%s)": "%s（%s）"
"list|%s, %s": "%s、%s"
"sentences|%s %s": "%s%s"
"%s or %s": {code: list.or, zh: "%s 或 %s"}
"%s and %s": {code: list.and, zh: "%s 和 %s"}

"and %d more, which show once these are corrected": {code: problem.more, zh: "另有 %d 处，改正以上各处后会显示"}
"is required": {code: field.required, zh: "必填"}
