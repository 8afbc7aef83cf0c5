package cronimport

import (
	"regexp"
	"slices"
	"strings"

	"github.com/duly-scheduler/duly/internal/lib/problem"
)

// Nothing in a crontab says whether it has a column of users, so these only decide when to warn.
var (
	userName       = regexp.MustCompile(`^\w[\w.@-]*\$?$`)
	commonUsers    = strings.Fields("root nobody daemon www-data apache postgres ubuntu ec2-user deploy")
	commonCommands = slices.Concat(launchers, preludes,
		strings.Fields("cat chmod cp curl date docker echo find flock gzip logrotate ls mkdir mv rm rsync run-parts tar touch wget"))
)

// takeUser returns the command of an entry, from what follows its times.
func takeUser(j *job, text string, system bool) string {
	word, rest := cutWord(text)
	next, _ := cutWord(rest)
	isCommand := slices.Contains(commonCommands, word)
	if !system {
		startsCommand := strings.HasPrefix(next, "/") || slices.Contains(preludes, next)
		if rest != "" && slices.Contains(commonUsers, word) || userName.MatchString(word) && !isCommand && startsCommand {
			j.notef(j.line, "ambiguous: %s was read as the command; if it is a user, as in /etc/crontab, import with --system",
				problem.Quote(word))
		}
		return text
	}
	switch {
	case !userName.MatchString(word) || rest == "":
		j.leaveOut(j.line, "a system crontab has a user and then a command; if this is a user's own crontab, import with --system=false")
	case isCommand || strings.HasPrefix(next, "-") && next != "-n":
		j.notef(j.line, "ambiguous: %s was read as the user; if it is the command, import with --system=false", problem.Quote(word))
	default:
		j.notef(j.line, "the user %s is dropped: commands run as the server's user", word)
	}
	return rest
}
