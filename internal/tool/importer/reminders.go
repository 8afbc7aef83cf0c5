package importer

import (
	"cmp"
	"context"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/duly-scheduler/duly/client"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/likeness"
	"github.com/duly-scheduler/duly/internal/lib/timeparse"
	"github.com/duly-scheduler/duly/internal/tool/sheet"
	"github.com/duly-scheduler/duly/wire"
)

// The columns of reminders.
const (
	reminderID = iota
	reminderTitle
	reminderDueAt
	reminderTo
	reminderPolicy
	reminderEscalateTo
	reminderZone
	reminderURL
	reminderData
)

// personWeight keeps a batch within the server's limit of steps, however many a policy gives each person.
const personWeight = batchWeight / 1500

// Reminders opens a file of reminders.
func Reminders(ctx context.Context, api *client.Client, file io.Reader, options Options) (Import, error) {
	known, err := listContacts(ctx, api)
	if err != nil {
		return nil, err
	}
	known.language = options.ContactsLanguage
	j := &job[wire.NewReminder]{kind: &reminders{api: api, contacts: known, options: options}, api: api, options: options, contacts: known}
	return open(ctx, j, file, sheet.Shape{NumbersRows: numbersRows, Columns: reminderColumns(options)})
}

func reminderColumns(options Options) []sheet.Column {
	policyRemedy := i18n.Say("give --policy NAME")
	// English only: these are the headers of users' files.
	return []sheet.Column{
		reminderID: {
			Name: "id", Kind: sheet.ID, Aliases: headers("reminder id,编号,提醒编号,提醒ID,編號"),
			Guesses: headers("contract id,contract no,contract number,合同编号,合同号"),
		},
		reminderTitle: {
			Name: "title", Required: true, Unless: []string{"id"},
			Aliases: headers("subject,item,what,task,task name,reminder,contract name," +
				"标题,主题,事项,事项名称,提醒事项,提醒内容,任务,任务名称,合同名称,证件名称,標題,事項"),
			Guesses: headers("name,contract,名称,合同,项目,项目名称,内容,名稱"), Fallbacks: [][]string{headers("summary,摘要,概要")},
		},
		reminderDueAt: {
			Name: "due_at", Kind: sheet.Due, Required: true, Guesses: dateHeaders, Clocks: clockHeaders, MidnightsAreDays: true,
			Aliases: headers(dueHeaders + "expires,expires at,expires on,expiry,expiry date,expiration,expiration date," +
				"end date,renewal date,过期时间,过期日期,有效期至,结束日期,valid until," +
				"合同到期日,合同到期日期,合同结束日期,有效期,终止日期,续费日期"),
		},
		reminderTo: {
			Name: "to", Required: true,
			Aliases:   headers("owner,owners,assignee,assigned to,responsible,recipient,recipients,who,负责人,责任人,承办人,接收人,收件人,提醒人,提醒对象,負責人"),
			Guesses:   headers("contact,联系人,经办人,聯絡人"),
			Fallbacks: [][]string{headers("email,email address,owner email,邮箱,电子邮箱"), headers("phone,mobile,手机,手机号")},
		},
		reminderPolicy:     {Name: "policy", Aliases: headers("策略,提醒策略"), Required: options.Default == "", Remedy: policyRemedy},
		reminderEscalateTo: {Name: "escalate_to", Aliases: headers("escalate,escalation,升级给,升级对象,升级联系人,上报给")},
		reminderZone:       zoneColumn,
		reminderURL:        {Name: "url", Aliases: headers("link,链接,网址,連結")},
		reminderData:       {Name: "data", Aliases: headers("数据")},
	}
}

type reminders struct {
	rowRules
	api      *client.Client
	contacts *contacts
	options  Options
	// ownPolicy says that the file's column of that name is not about Duly's policies.
	ownPolicy bool
}

func (*reminders) name() wire.ImportKind { return wire.ImportOfReminders }

func (k *reminders) survey(ctx context.Context, table *sheet.Table) (err error) {
	k.ownPolicy, err = namingColumn{reminderPolicy, "policy", wire.KindPolicy}.isOwn(ctx, k.api, table, k.options)
	if err != nil || !k.options.MakeContacts {
		return err
	}
	return k.contacts.findLacking(table)
}

func (*reminders) withID(r wire.NewReminder, id string) wire.NewReminder {
	r.ID = id
	return r
}

func (k *reminders) check(ctx context.Context, batch []wire.NewReminder) (wire.ImportCheck, error) {
	return k.api.CheckReminderRows(ctx, k.options.rules(), batch)
}

func (k *reminders) store(ctx context.Context, name string, batch []wire.NewReminder) error {
	_, err := k.api.ImportReminders(ctx, name, k.options.rules(), batch)
	return err
}

func (k *reminders) read(row sheet.Row, columns *Columns) (e entry[wire.NewReminder], err error) {
	v, own := row.Values, ownCells{row: row, columns: columns, chosen: k.Headers}
	own.addOthers(numbersRows)
	if k.ownPolicy {
		own.disown(reminderPolicy, "policy")
	}
	if !isMeantAsLink(v[reminderURL].Text) {
		own.disown(reminderURL, "url")
	}
	if !isMeantAsJSON(v[reminderData], len(own.members) > 0) {
		own.disown(reminderData, "data")
	}
	due := v[reminderDueAt]
	id, keyed := k.idOf(row, columns)
	r := wire.NewReminder{
		ID: id, Title: cmp.Or(likeness.OneLine(v[reminderTitle].Text), v[reminderID].Text), DueAt: wire.At(due.Time),
		URL: v[reminderURL].Text, Policy: cmp.Or(v[reminderPolicy].Text, k.options.Default),
	}
	zone := k.Zone
	if name := v[reminderZone].Text; name != "" {
		zone, _ = timeparse.Zone(name) // the table has checked it
	}
	if zone != nil {
		r.Zone = zone.String()
	} else if k.formerDefault && due.DefaultZone != nil {
		r.Zone = due.DefaultZone.String()
	}
	peopleErr := k.readPeople(row, columns, &r, &e)
	e.id = r.ID
	e.title = r.Title
	e.due = due.Time
	e.keyed = keyed
	e.derived = r.ID == ""
	e.rounded = own.rounded
	e.likeness = likeness.OfReminder(r, due.Time.UnixMilli())
	if peopleErr != nil {
		return e, peopleErr
	}
	if e.derived {
		r.ID = deriveReminderID(r, cmp.Or(due.Midnight, due.Time).In(cmp.Or(zone, due.DefaultZone, time.UTC)))
	}
	r.Data, err = content("data", v[reminderData], own.members)
	e.request = r
	e.id = r.ID
	e.weight = len(r.Data) + personWeight*(len(r.To)+len(r.EscalateTo))
	if !due.OtherTime.IsZero() {
		e.other = &otherReading[wire.NewReminder]{request: r, likeness: e.likeness}
		e.other.request.DueAt = wire.At(due.OtherTime)
		e.other.likeness.When = due.OtherTime.UnixMilli()
	}
	return e, err
}

// readPeople leaves a name that no contact has for the server to refuse, since the reminder may have been handed to someone else.
func (k *reminders) readPeople(row sheet.Row, columns *Columns, r *wire.NewReminder, e *entry[wire.NewReminder]) error {
	beside := k.contacts.addressCells(row)
	to, toErr := k.contacts.read("to", row.Values[reminderTo], beside)
	escalateTo, escalateErr := k.contacts.read("escalate_to", row.Values[reminderEscalateTo], nil)
	r.To, r.EscalateTo = to.list, escalateTo.list
	e.unknown = slices.Concat(to.unknown, escalateTo.unknown)
	e.toMake = slices.Concat(to.toMake, escalateTo.toMake)
	e.otherAddress = to.otherAddress
	if to.unknown != nil {
		e.unknownCause = noContacts("to", to.unknown)
	} else if escalateTo.unknown != nil {
		e.unknownCause = noContacts("escalate_to", escalateTo.unknown)
	}
	if to.joined {
		for _, cell := range beside {
			columns.noteField(cell.kind, cell.header)
		}
	}
	// Both cells are read first, since even a bad row must say whom it is for.
	if toErr != nil {
		return toErr
	}
	return escalateErr
}

// isMeantAsLink tells a link, even a faulty one, from a remark such as "see the folder" or a path on a file server.
func isMeantAsLink(text string) bool {
	scheme, _, _ := strings.Cut(strings.ToLower(text), ":")
	return text == "" || scheme == "http" || scheme == "https"
}

// deriveReminderID goes by what, when and who. It takes the wall time, so that mending a wrong zone makes no second reminder.
func deriveReminderID(r wire.NewReminder, due time.Time) string {
	return deriveID(append(likeness.Names(r.To), r.Title, due.Format(time.DateTime))...)
}
