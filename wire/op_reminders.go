package wire

// The operations on reminders, policies and inboxes.
var (
	OpSetReminder = Operation[DryRun, NewReminder, Reminder]{
		ID: "setReminder", Method: "PUT", Path: "/v1/reminders/{id}",
		Summary: "Make a reminder, or plan it anew; unchanged, it does nothing",
		Right:   RightProduce, Scoped: true, Statuses: okOrCreated, Repeatable: true,
	}
	OpSetReminders = Operation[None, ReminderBatch, ReminderBatchResult]{
		ID: "setReminders", Method: "POST", Path: "/v1/reminders/batch",
		Summary: "Set many reminders, all or none",
		Right:   RightProduce, Scoped: true, Repeatable: true, BodyBytes: MaxBatchBytes,
	}
	OpCheckReminders = Operation[None, ReminderBatch, BatchCheck]{
		ID: "checkReminders", Method: "POST", Path: "/v1/reminders/batch/check",
		Summary: "Say what a batch would do with each reminder, and store nothing",
		Right:   RightProduce, Scoped: true, Repeatable: true, BodyBytes: MaxBatchBytes,
	}
	OpListReminders = Operation[RemindersQuery, None, List[Reminder]]{
		ID: "listReminders", Method: "GET", Path: "/v1/reminders",
		Summary: "List reminders in order of due time",
		Scoped:  true, LargeReply: true,
	}
	OpGetReminder = Operation[None, None, Reminder]{
		ID: "getReminder", Method: "GET", Path: "/v1/reminders/{id}",
		Summary: "Show a reminder with its steps",
		Scoped:  true,
	}
	OpFinishReminder = Operation[None, None, Reminder]{
		ID: "finishReminder", Method: "POST", Path: "/v1/reminders/{id}/done",
		Summary: "Mark it done, which stops every step that has not started",
		Right:   RightProduce, Scoped: true, Repeatable: true,
	}
	OpCancelReminder = Operation[None, None, Reminder]{
		ID: "cancelReminder", Method: "POST", Path: "/v1/reminders/{id}/cancel",
		Summary: "Mark it cancelled, which stops every step that has not started",
		Right:   RightProduce, Scoped: true, Repeatable: true,
	}
	OpReopenReminder = Operation[None, None, Reminder]{
		ID: "reopenReminder", Method: "POST", Path: "/v1/reminders/{id}/reopen",
		Summary: "Undo a done or a cancel; no step that was sent is repeated",
		Right:   RightProduce, Scoped: true, Repeatable: true,
	}
	OpSnoozeReminder = Operation[None, Snooze, Reminder]{
		ID: "snoozeReminder", Method: "POST", Path: "/v1/reminders/{id}/snooze",
		Summary: "Keep it quiet for a while, and then send it again",
		Right:   RightProduce, Scoped: true, Repeatable: true,
	}
	OpReadReminder = Operation[None, ReminderReading, Reminder]{
		ID: "readReminder", Method: "POST", Path: "/v1/reminders/{id}/read",
		Summary: "Record that a person has seen it, which spares them its fallback",
		Right:   RightProduce, Scoped: true, Repeatable: true,
	}
	OpGetFunnel = Operation[FunnelQuery, None, Funnel]{
		ID: "getFunnel", Method: "GET", Path: "/v1/policies/{name}/funnel",
		Summary: "Show what came of each step",
		Scoped:  true, PathKind: KindPolicy,
	}
	OpReplanPolicy = Operation[None, Replan, ReplanResult]{
		ID: "replanPolicy", Method: "POST", Path: "/v1/policies/{name}/replan",
		Summary: "Apply it, as it is now, to its open reminders",
		Right:   RightEdit, Scoped: true, PathKind: KindPolicy, Repeatable: true,
	}
	OpTryPolicy = Operation[None, PolicyTrial, PolicyTrialResult]{
		ID: "tryPolicy", Method: "POST", Path: "/v1/policy-trials",
		Summary: "Show what a policy would send, saved or not",
		Right:   RightEdit, Repeatable: true, LargeReply: true,
	}
	OpListInbox = Operation[MessagesQuery, None, List[InboxMessage]]{
		ID: "listInbox", Method: "GET", Path: "/v1/inbox/{contact}",
		Summary:    "List a person's messages, newest first",
		LargeReply: true,
	}
	OpReadInbox = Operation[None, InboxReading, None]{
		ID: "readInbox", Method: "POST", Path: "/v1/inbox/{contact}/read",
		Summary: "Mark a person's messages as read",
		Right:   RightProduce, Statuses: noContent, Repeatable: true,
	}
)

// RemindersQuery asks for one page of a list.
type RemindersQuery struct {
	ReminderQuery
	Page
}

// MessagesQuery asks for one page of a list.
type MessagesQuery struct {
	InboxQuery
	Page
}
