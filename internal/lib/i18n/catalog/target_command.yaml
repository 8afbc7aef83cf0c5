"there is no program %q in PATH; give its full path, with each argument as a further entry of argv": {code: command.no_program, zh: "PATH 中没有程序 %q；请填写它的完整路径，并把每个参数单独写成 argv 的一项"}
"not started: %s": {code: command.not_started, zh: "未能启动：%s"}
"stopped before it had finished": {code: command.stopped, zh: "尚未结束就被终止"}
"its exit status was lost": {code: command.status_lost, zh: "未能取得它的退出状态"}
"%s (standard output was too long to be a result)": {code: command.output_too_long, zh: "%s（标准输出过长，未作为结果保存）"}
"exit status %d": {code: command.exit_status, zh: "退出状态 %d"}
"hide the server's environment: %w": {code: command.hiding_failed, zh: "隐藏服务器的环境变量时失败：%w"}
"commands are off on this server; start it with --allow-commands, which lets whoever may define a target run any program as its user": {code: command.off, zh: "本服务器未开启命令；请用 --allow-commands 启动，但这样一来，凡是能定义目标的人都能以服务器的用户身份运行任意程序"}
"must list a program and its arguments, such as [\"/opt/report\", \"--daily\"]; for a line of shell, use [\"sh\", \"-c\", \"LINE\"]": {code: command.bad_argv, zh: "应列出程序及其参数，如 [\"/opt/report\", \"--daily\"]；如要运行一行 shell 命令，请用 [\"sh\", \"-c\", \"LINE\"]"}
"%s is not a variable's name; write NAME: value": {code: command.bad_variable_name, zh: "%s 不是变量名；请写成 NAME: value"}
"is set by Duly; choose another name": {code: command.reserved_variable, zh: "由 Duly 设置；请换一个名称"}
