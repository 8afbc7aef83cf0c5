package cli

import (
	"bytes"
	stdjson "encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"

	"github.com/duly-scheduler/duly/client"
	"github.com/duly-scheduler/duly/internal/lib/textfile"
	"github.com/duly-scheduler/duly/wire"
)

func taskAddCommand(a *app) *cobra.Command {
	var replace bool
	var parameter string
	cmd := &cobra.Command{
		Use:   "add [ID]",
		Short: "Add a task",
		Long: `Add a task: one delivery, to one target, at one time.

With an ID the command is safe to repeat: the same request again shows the task that it made.
Without one, each call makes a new task.`,
		Example: `
duly task add order-1042 --target orders --after 30m --payload '{"order": 1042}'
duly task add order-1043 --target orders --after-parameter order_timeout:flash
duly task add visit-7 --target visits --at "2027-03-01 09:00" --zone Asia/Shanghai --label clinic:north
duly task add visit-7 --replace --target visits --at 2027-03-08T01:00:00Z --payload @visit.json`,
		Args: arguments,
	}
	fields := a.taskFlags(cmd)
	conditions := ifMatchFlag(cmd)
	cmd.Flags().BoolVar(&replace, "replace", false, "if the ID is taken, replace that task and keep its history")
	textFlag(cmd, &parameter, "after-parameter", "like --after, with the value of the parameter `NAME[:KEY]`")
	cmd.MarkFlagsOneRequired("at", "after", "after-parameter")
	cmd.MarkFlagsMutuallyExclusive("at", "after", "after-parameter")
	must(cmd.MarkFlagRequired("target"))
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		switch {
		case replace && len(args) == 0:
			return usageErrorf("--replace needs the ID of the task to replace")
		case !replace && anyGiven(cmd, "if-match"):
			return usageErrorf("--if-match goes with --replace")
		}
		f, err := fields()
		if err != nil {
			return err
		}
		task := wire.NewTask{
			Target: f.Target, At: f.At, After: f.After, Zone: f.Zone,
			Payload: f.Payload, Labels: f.Labels, Priority: f.Priority, ExpiresAfter: f.ExpiresAfter,
		}
		task.AfterParameter.Name, task.AfterParameter.Key, _ = strings.Cut(parameter, ":")
		if len(args) > 0 {
			task.ID = args[0]
		}
		if replace {
			return a.printChanged(a.client().ReplaceTask(cmd.Context(), task, conditions()...))
		}
		return a.printChanged(a.client().CreateTask(cmd.Context(), task))
	}
	return cmd
}

func taskEditCommand(a *app) *cobra.Command {
	var noLabels bool
	cmd := &cobra.Command{
		Use:   "edit ID",
		Short: "Change a scheduled task",
		Long:  "Change a scheduled task. What you leave out stays as it is; --label replaces all the labels.",
		Example: `
duly task edit order-1042 --after 1h
duly task edit visit-7 --at "2027-03-02 14:30" --zone Asia/Shanghai --if-match 1
duly task edit visit-7 --payload @visit.json --priority high`,
		Args: arguments,
	}
	fields := a.taskFlags(cmd)
	conditions := ifMatchFlag(cmd)
	cmd.Flags().BoolVar(&noLabels, "no-labels", false, "remove all the labels")
	cmd.MarkFlagsMutuallyExclusive("label", "no-labels")
	cmd.MarkFlagsOneRequired("at", "after", "target", "payload", "label", "no-labels", "priority", "expires-after")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		edit, err := fields()
		if err != nil {
			return err
		}
		if noLabels {
			edit.Labels = map[string]string{}
		}
		return a.printChanged(a.client().EditTask(cmd.Context(), args[0], edit, conditions()...))
	}
	return cmd
}

// taskFlags adds the flags that add and edit share. Call the function that it returns once they are parsed.
func (a *app) taskFlags(cmd *cobra.Command) func() (wire.TaskEdit, error) {
	var f wire.TaskEdit
	a.targetFlag(cmd, &f.Target, "the `NAME` of the target to deliver to")
	textFlag(cmd, &f.At, "at", "the due `TIME`: RFC 3339, or a wall time with --zone")
	textFlag(cmd, &f.After, "after", "make it due after this `DURATION`, such as 90s, 1h30m or 7d")
	cmd.MarkFlagsMutuallyExclusive("at", "after")
	a.zoneFlag(cmd)
	cmd.Flags().String("payload", "", "what to deliver, as `JSON`, @FILE, or - for standard input")
	a.encodingFlag(cmd)
	labelFlag(cmd, "a `KEY:VALUE` to find the task by; repeat it for more", func(key, value string) error {
		if _, taken := f.Labels[key]; taken {
			return fmt.Errorf("the key %q is given twice; a label has one value", key)
		}
		if f.Labels == nil {
			f.Labels = map[string]string{}
		}
		f.Labels[key] = value
		return nil
	})
	choiceFlag(cmd, &f.Priority, "priority", "its `PRIORITY` in the target's backlog", []wire.Priority{wire.High, wire.Normal, wire.Low})
	textFlag(cmd, &f.ExpiresAfter, "expires-after", "give up this `DURATION` after the due time")
	return func() (_ wire.TaskEdit, err error) {
		f.Zone = a.zone.beside(f.At)
		f.Payload, err = a.readJSON(cmd, "payload")
		return f, err
	}
}

func ifMatchFlag(cmd *cobra.Command) func() []client.Condition {
	version := cmd.Flags().Int64("if-match", 0, "only if the task is still at this `VERSION`")
	return func() []client.Condition {
		if !anyGiven(cmd, "if-match") {
			return nil
		}
		return []client.Condition{client.IfMatch(*version)}
	}
}

// readJSON returns the bytes that a flag gives as JSON, as @FILE or as -, or nil if the flag is absent.
func (a *app) readJSON(cmd *cobra.Command, flag string) (stdjson.RawMessage, error) {
	if !anyGiven(cmd, flag) {
		return nil, nil
	}
	value := cmd.Flag(flag).Value.String()
	input, name := a.stdin, "standard input"
	if path, isFile := strings.CutPrefix(value, "@"); isFile {
		file, err := os.Open(path)
		if err != nil {
			return nil, fmt.Errorf("--%s: %w", flag, err)
		}
		defer func() { _ = file.Close() }()
		input, name = file, path
	} else if value != "-" {
		if err := checkJSON([]byte(value)); err != nil {
			return nil, usageErrorf(`--%s %w; write it as '{"key": "value"}', '"text"', @FILE or -`, flag, err)
		}
		return stdjson.RawMessage(value), nil
	}
	// The margin is for UTF-16, and for space around the value. The server holds the exact limit.
	const most = 2*wire.MaxPayloadBytes + 1024
	data, err := interruptible(cmd.Context(), func() ([]byte, error) { return io.ReadAll(io.LimitReader(input, most+1)) })
	if err != nil {
		return nil, fmt.Errorf("--%s: %w", flag, err)
	}
	if len(data) > most {
		return nil, fmt.Errorf("--%s: %s is larger than %d KiB; send a reference to the data instead", flag, name, wire.MaxPayloadBytes>>10)
	}
	data, err = textfile.Decode(data, a.fileEncoding())
	if err != nil {
		return nil, fmt.Errorf("--%s: %s: %w", flag, name, err)
	}
	data = bytes.Trim(data, " \t\r\n")
	if err := checkJSON(data); err != nil {
		return nil, fmt.Errorf("--%s: %s %w", flag, name, err)
	}
	return data, nil
}

// checkJSON's errors complete a sentence about the data.
func checkJSON(data []byte) error {
	if !utf8.Valid(data) {
		return errors.New("is not UTF-8 text; save it as UTF-8")
	}
	if err := json.Unmarshal(data, new(jsontext.Value), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)); err != nil {
		return fmt.Errorf("is not one JSON value (%w)", err)
	}
	return nil
}
