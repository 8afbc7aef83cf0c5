package importer

import (
	"cmp"
	"context"
	"io"
	"maps"
	"slices"
	"strings"
	"sync/atomic"

	"golang.org/x/text/width"

	"github.com/duly-scheduler/duly/client"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/likeness"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/internal/lib/strictjson"
	"github.com/duly-scheduler/duly/internal/tool/sheet"
	"github.com/duly-scheduler/duly/wire"
)

// The columns of tasks.
const (
	taskID = iota
	taskTarget
	taskAt
	taskAfter
	taskAfterParameter
	taskZone
	taskPayload
	taskLabels
	taskPriority
	taskExpiresAfter
)

// Tasks opens a file of tasks.
func Tasks(ctx context.Context, api *client.Client, file io.Reader, options Options) (Import, error) {
	j := &job[wire.NewTask]{kind: &tasks{api: api, options: options}, api: api, options: options}
	return open(ctx, j, file, sheet.Shape{NumbersRows: numbersRows, Columns: taskColumns(options)})
}

func taskColumns(options Options) []sheet.Column {
	targetRemedy := i18n.Say("give --target NAME")
	// English only: these are the headers of users' files.
	return []sheet.Column{
		taskID: {
			Name: "id", Kind: sheet.ID, Aliases: headers("task id,job id,编号,任务编号,任务ID,任务号,編號"),
			Guesses: headers("order id,order no,order number,booking id,订单号,订单编号,订单ID,单号,流水号,訂單號"),
		},
		taskTarget: {Name: "target", Aliases: headers("目标,投递目标,目標"), Required: options.Default == "", Remedy: targetRemedy},
		taskAt: {
			Name: "at", Kind: sheet.Due, Required: true, Unless: []string{"after", "after_parameter"},
			Guesses: dateHeaders, Clocks: clockHeaders,
			Aliases: headers(dueHeaders + "due at,run at,run date,send at,send date,send time,scheduled at," +
				"执行日期,发送日期,执行时间,触发时间,发送时间,计划时间,執行時間,發送時間"),
		},
		taskAfter:          {Name: "after", Aliases: headers("delay,延迟,延时")},
		taskAfterParameter: {Name: "after_parameter"},
		taskZone:           zoneColumn,
		taskPayload:        {Name: "payload", Aliases: headers("载荷,负载,消息体,请求体")},
		taskLabels:         {Name: "labels", Aliases: headers("标签,標籤"), OwnIfRepeated: true},
		taskPriority:       {Name: "priority", Aliases: headers("优先级,優先級")},
		taskExpiresAfter:   {Name: "expires_after"},
	}
}

// readOnly are the columns of an export that only Duly sets.
var readOnly = headers("state,reason,next_attempt_at,finished_at,attempt_count,attempts,changes,maybe_sent,result,delivery_id," +
	"version,created_at,created_by,run.schedule,run.planned_at,run.business_date,run.shard,run.shards," +
	"step.reminder,step.to,digest,created_as,restricted")

// exportsOwn are those among them that nothing but an export has.
var exportsOwn = headers("delivery_id,attempt_count,next_attempt_at,maybe_sent,run.schedule,step.reminder")

func (m member) isReadOnly() bool { return slices.Contains(readOnly, m.header) }

// isExported tells a row of an export from one that has a state, a reason or a result of its own.
func isExported(row sheet.Row) bool {
	for header, value := range row.Others() {
		if slices.Contains(exportsOwn, header) {
			return true
		}
		if header == "state" && row.Header(taskPayload) == "payload" && slices.Contains(wire.States(), wire.State(value.Text)) {
			return true
		}
	}
	return false
}

// priorities are Duly's own, and their translations.
var priorities = map[string]wire.Priority{
	"high": wire.High, "高": wire.High,
	"normal": wire.Normal, "medium": wire.Normal, "中": wire.Normal, "普通": wire.Normal,
	"low": wire.Low, "低": wire.Low,
}

// trackersPriorities are the nearest to those that trackers have besides. The word itself stays in the payload.
var trackersPriorities = map[string]wire.Priority{
	"highest": wire.High, "urgent": wire.High, "critical": wire.High, "blocker": wire.High, "最高": wire.High, "紧急": wire.High,
	"lowest": wire.Low, "minor": wire.Low, "trivial": wire.Low, "最低": wire.Low,
}

type tasks struct {
	rowRules
	api     *client.Client
	options Options
	// ownTarget says that the file's column of that name is not about Duly's targets.
	ownTarget bool
	// metStored says that a batch had rows which were imported before, so that the next is likely to as well.
	metStored atomic.Bool
}

func (*tasks) name() wire.ImportKind { return wire.ImportOfTasks }

func (k *tasks) survey(ctx context.Context, table *sheet.Table) (err error) {
	k.ownTarget, err = namingColumn{taskTarget, "target", wire.KindTarget}.isOwn(ctx, k.api, table, k.options)
	return err
}

func (*tasks) withID(t wire.NewTask, id string) wire.NewTask {
	t.ID = id
	return t
}

// check first leaves the payloads out, since they are most of a file, and content has checked them.
// The server needs them only to compare a row with a task that has its id.
func (k *tasks) check(ctx context.Context, batch []wire.NewTask) (wire.ImportCheck, error) {
	if !k.metStored.Load() {
		bare := slices.Clone(batch)
		for i := range bare {
			if len(bare[i].Payload) <= wire.MaxPayloadBytes {
				bare[i].Payload = nil
			}
		}
		check, err := k.api.CheckTaskRows(ctx, k.options.rules(), bare)
		if err != nil || !slices.ContainsFunc(check.Items, func(item wire.RowCheck) bool { return item.Stored != nil || item.Pruned }) {
			return check, err
		}
		k.metStored.Store(true)
	}
	return k.api.CheckTaskRows(ctx, k.options.rules(), batch)
}

func (k *tasks) store(ctx context.Context, name string, batch []wire.NewTask) error {
	_, err := k.api.ImportTasks(ctx, name, k.options.rules(), batch)
	return err
}

func (k *tasks) read(row sheet.Row, columns *Columns) (e entry[wire.NewTask], err error) {
	v, own := row.Values, ownCells{row: row, columns: columns, chosen: k.Headers}
	exported := isExported(row)
	own.addOthers(func(header string) bool {
		return (exported && slices.Contains(readOnly, header)) || numbersRows(header)
	})
	if k.ownTarget {
		own.disown(taskTarget, "target")
	}
	id, keyed := k.idOf(row, columns)
	t := wire.NewTask{
		ID: id, Target: cmp.Or(v[taskTarget].Text, k.options.Default), Priority: readPriority(&own),
		After: wire.Duration(narrow(v[taskAfter].Text)), ExpiresAfter: wire.Duration(narrow(v[taskExpiresAfter].Text)),
	}
	if v[taskAt].Text != "" {
		t.At = wire.At(v[taskAt].Time)
		e.due = v[taskAt].Time
	}
	var parameterErr, labelsErr, payloadErr error
	t.AfterParameter, parameterErr = readParameter(v[taskAfterParameter].Text)
	t.Labels, labelsErr = readLabels(v[taskLabels].Text)
	if labelsErr != nil && !strings.HasPrefix(v[taskLabels].Text, "{") && own.disown(taskLabels, "labels") {
		labelsErr = nil
	}
	if !isMeantAsJSON(v[taskPayload], len(own.members) > 0) && row.Header(taskPayload) != "payload" {
		own.disown(taskPayload, "payload")
	}
	t.Payload, payloadErr = content("payload", v[taskPayload], own.members)
	e.id = t.ID
	e.keyed = keyed
	e.derived = t.ID == ""
	e.rounded = own.rounded
	e.likeness = likeness.OfTask(t, e.due.UnixMilli())
	// The errors wait until here, since even a bad row must say which task it is.
	for _, err := range []error{parameterErr, labelsErr, payloadErr} {
		if err != nil {
			return e, err
		}
	}
	// Release 1.0.0 dropped the columns with an export's headers from every file, so they have no part in a derived id.
	former := t
	if slices.ContainsFunc(own.members, member.isReadOnly) {
		former.Payload, _ = content("payload", v[taskPayload], slices.DeleteFunc(own.members, member.isReadOnly)) // it was sound with them
		e.other = &otherReading[wire.NewTask]{request: former, likeness: likeness.OfTask(former, e.due.UnixMilli())}
	}
	if e.derived {
		parts := []string{t.Target, string(t.At), string(t.After), t.AfterParameter.Name, t.AfterParameter.Key, string(former.Payload)}
		for _, key := range slices.Sorted(maps.Keys(t.Labels)) {
			parts = append(parts, key, t.Labels[key])
		}
		t.ID = deriveID(parts...)
	}
	e.request = t
	e.id = t.ID
	e.weight = len(t.Payload)
	return e, nil
}

// readPriority takes a word that is not Duly's for the file's own. If the user chose the column, the server refuses it.
func readPriority(own *ownCells) wire.Priority {
	word := plain(own.row.Values[taskPriority].Text)
	if priority, known := priorities[word]; known {
		return priority
	}
	if own.disown(taskPriority, "priority") {
		return trackersPriorities[word]
	}
	return cmp.Or(trackersPriorities[word], wire.Priority(word))
}

// plain gives a word in lower case and ordinary width.
func plain(word string) string { return strings.ToLower(narrow(word)) }

// narrow gives a word its ordinary width.
func narrow(word string) string {
	if word == "" {
		return "" // folding allocates even for that, in every row that lacks the column
	}
	return width.Fold.String(word)
}

// readParameter takes NAME[:KEY], or the API's object.
func readParameter(text string) (wire.ParameterKey, error) {
	if !strings.HasPrefix(text, "{") {
		name, key, _ := strings.Cut(text, ":")
		return wire.ParameterKey{Name: name, Key: key}, nil
	}
	var p wire.ParameterKey
	err := strictjson.Decode([]byte(text), &p)
	return p, problem.Under("after_parameter", err)
}

// readLabels takes a list of key:value, or the API's object.
func readLabels(text string) (map[string]string, error) {
	if text == "" {
		return nil, nil
	}
	fault := func() error {
		return i18n.Errorf(`labels: %s cannot be read; write each key once, like city:paris, tier:gold or like {"city": "paris"}`,
			problem.Quote(text))
	}
	labels := map[string]string{}
	if strings.HasPrefix(text, "{") {
		if strictjson.Decode([]byte(text), &labels) != nil {
			return nil, fault()
		}
		return labels, nil
	}
	for _, pair := range split(text, listSeparators) {
		key, value, paired := strings.Cut(pair, ":")
		if !paired {
			key, value, paired = strings.Cut(pair, "：")
		}
		key = strings.TrimSpace(key)
		if _, twice := labels[key]; twice || !paired {
			return nil, fault()
		}
		labels[key] = strings.TrimSpace(value)
	}
	return labels, nil
}
