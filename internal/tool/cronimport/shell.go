package cronimport

import "strings"

// feedInput gives a command its input. All three parts are arguments, so nothing needs quoting, whatever the shell.
const feedInput = `printf %s "$3" | "$1" -c "$2"`

// setShellCommand makes a job run the command of a crontab entry.
func setShellCommand(j *job, shell, text string) {
	command, input := splitInput(text)
	if strings.Trim(command, blanks) == "" {
		j.leaveOut(j.line, "there is no command after the times")
	}
	if strings.Contains(command, `\\`) {
		j.notef(j.line, `\\ reaches the shell as written, as under cronie; Debian's cron makes it one backslash`)
	}
	if input == "" {
		j.target.Argv = []string{shell, "-c", command}
		j.notef(0, "a command's standard input holds the payload, {}, where cron gave it nothing: add </dev/null to one that reads it")
		return
	}
	j.target.Argv = []string{"/bin/sh", "-c", feedInput, "sh", shell, command, input}
	j.notef(j.line, `as under cron, the text after the first %% is the command's standard input; a plain %% is written \%%`)
}

// splitInput applies cron's rule: the first % starts the standard input, each later one is a newline, and \% is a plain %.
func splitInput(text string) (command, input string) {
	var part []byte
	var parts []string
	for i := 0; i < len(text); i++ {
		switch {
		case strings.HasPrefix(text[i:], `\%`):
			part = append(part, '%')
			i++
		// Only in the command does a backslash take the escaping power from the next.
		case strings.HasPrefix(text[i:], `\\`) && parts == nil:
			part = append(part, `\\`...)
			i++
		case text[i] == '%':
			parts = append(parts, string(part))
			part = nil
		default:
			part = append(part, text[i])
		}
	}
	parts = append(parts, string(part))
	input = strings.Join(parts[1:], "\n")
	if input != "" && !strings.HasSuffix(input, "\n") {
		input += "\n"
	}
	return parts[0], input
}
