package migrations

import "strings"

// These are the sentences that release 1.0.0 stored, with the codes that they now have. In a form, {} stands for any words,
// {value} for one of the API's fixed values, and {text} for another of these sentences. The first form that fits is taken.

// releasedValues are the states, verdicts, priorities and roles that its sentences named.
var releasedValues = strings.Fields(`scheduled running delivered skipped cancelled previewed unconfirmed dead expired done retry
	high normal low viewer producer editor operator admin`)

// releasedNotes were added to a reason or a change, after a semicolon.
var releasedNotes = []form{
	{"task.earlier_outcome_unknown", "the outcome of an earlier attempt is unknown, so it may have been delivered"},
	{"task.earlier_attempt_in_doubt", "an attempt with an unknown outcome may have got through"},
	{"reminder.made_up_for", "the step's other channel has made up for it"},
}

// releasedAsides were added to an attempt's detail, in parentheses.
var releasedAsides = []form{
	{"delivery.target_timeout", "the target's timeout is {}"},
	{"delivery.node_shut_down", "its node was shut down"},
}

// releasedReasons were stored with tasks, their attempts and changes, runs and findings.
var releasedReasons = []form{
	{"task.cancelled", "cancelled by {}"},
	{"task.dismissed", "dismissed by {} when it was {value}: {text}"},
	{"task.resolved", "resolved as {value} by {}"},
	{"task.ended_with_batch", "in one message with {}: {text}"},
	{"task.follow_up_target_deleted", "its target was deleted while the task before it was being sent"},
	{"task.refused", "refused for good: {text}"},
	{"task.out_of_attempts", "out of attempts after {}: {text}"},
	{"task.expired", "not delivered by {}, when it expired"},
	{"task.previewed_by_target", "held back by its target's preview"},
	{"task.may_have_been_sent", "it may have been sent, and the target cannot bear a repeat: {text}"},
	{"task.too_late_to_repeat", "it may have been sent, and the service knows a repeat only for {}"},
	{"task.reopened", "it was {value}: {text}"},

	{"delivery.completion_overdue", "it was accepted, but no completion call came in time"},
	{"delivery.completed", "completed by {}"},
	{"delivery.node_stopped", "its node stopped while holding it"},
	{"delivery.interrupted", "it was interrupted"},
	{"delivery.no_answer", "no answer: {text}"},
	{"delivery.not_sent", "not sent: {text}"},
	{"delivery.preview_failed", "the preview condition failed: {text}"},
	{"outbound.not_connected", "could not connect: {text}"},
	{"outbound.timed_out", "timed out"},
	{"outbound.connection_closed", "the connection was closed"},
	{"follow_up.payload_failed", "then[{}].payload failed, so this task has none: {text}"},
	{"follow_up.condition_failed", "then[{}].when failed, so this task may not be wanted: {text}"},
	{"channel.accepted", "accepted"},
	{"sql_target.committed", "committed"},
	{"sql_target.committed_earlier", "committed earlier, as its receipt shows"},
	{"sql_target.not_committed", "not committed: {text}"},
	{"rabbitmq.confirmed", "confirmed"},
	{"kafka.written", "written to partition {}"},
	{"command.exit_status", "exit status {}"},
	{"guard.failed", "the guard failed: {text}"},
	{"guard.bad_answer", `it must answer {"proceed": true} or {"proceed": false}, not: {}`},
	{"guard.said_no_because", "the guard said no: {text}"},
	{"guard.said_no", "the guard said no"},
	{"guard.no_row", "its query selected no row"},
	{"inbox.delivered", "put in the inbox"},

	{"run.passed_over", "passed over: Duly reached it more than {} late; backfill it if it is still wanted"},
	{"run.withdrawn", "the schedule was paused or deleted before it had started"},
	{"run.skipped_for_overlap", "the run before it had not ended, and overlap is skip"},
	{"run.schedule_deleted", "its schedule was deleted"},

	{"reminder.replanned", "the reminder was planned anew"},
	{"reminder.falls_together_with_step", "it falls together with step {}"},
	{"reminder.passed_when_set", "its time had passed when the reminder was set"},
	{"reminder.set_after_due", "the reminder was set after its due time"},
	{"reminder.fallback_too_late", "the due time, or the next step, comes first"},
	{"reminder.finished", "the reminder was marked {value} by {}"},
	{"reminder.person_removed", "the reminder is no longer for this person"},
	{"reminder.already_read", "the reminder had been read"},
	{"reminder.snoozed", "snoozed until {}"},
	{"reminder.previewed", "held back by its policy's preview"},

	{"scan.previewed", "held back by its scan's preview"},
	{"scan.withdrawn", "withdrawn by its scan: {text}"},
	{"scan.item_finished", "its item is finished, or gone"},
	{"scan.item_unreadable", "its item can no longer be read"},
	{"scan.first_match", "it matched, and had not been acted on"},
	{"scan.reminder_follows", "its reminder follows it"},
	{"scan.replaces_reminder", "this action takes the place of its reminder"},
	{"scan.content_changed", "it has changed"},
	{"scan.every_run", "it is acted on in every run"},
	{"scan.new_date", "it had not been acted on for {}"},
	{"scan.new_level", "its level is now {}"},
	{"scan.period_passed", "{} had passed since it was last acted on"},
	{"scan.last_action_missed", "its last action had ended {value}"},
	{"scan.reading_failed", "reading failed at page {}: {text}"},
	{"scan.item_budget_reached", "it reached its budget of {} items; the next run goes on from there"},
	{"scan.time_budget_reached", "it reached its budget of time, {}; the next run goes on from there"},
	{"scan.run_complete", "complete"},
	{"scan.run_cut_short", "it was cut short"},
	{"scan.earlier_run_open", "an earlier run has not ended"},
	{"scan.node_stopping", "its node is shutting down"},
	{"scan.tokens_used_up", "the run's budget of {} tokens was used up"},
	{"scan.no_time_for_model", "the run's budget of time was used up"},
	{"scan.model_failing", "the model had failed too often in this run"},
}

// releasedEdits were listed with semicolons in a task's history.
var releasedEdits = []form{
	{"task.previous_state", "it was {value}"},
	{"task.moved", "moved from {} to {}"},
	{"task.target_changed", "new target"},
	{"task.payload_changed", "new payload"},
	{"task.labels_changed", "new labels"},
	{"task.priority_changed", "priority {value}"},
	{"task.expiry_changed", "new expiry"},
}

// releasedAuditDetails were stored in the audit log.
var releasedAuditDetails = []form{
	{"audit.fields_changed", "changed {}"},
	{"audit.by_link", "by a link, from {}"},
	{"audit.by_password", "by password, from {}"},
	{"audit.by_sso", "by single sign-on, from {}"},
	{"audit.wrong_password", "wrong name or password, from {}"},
	{"audit.sso_refused", "not let in by single sign-on, from {}"},
	{"audit.role_changed", "role {value} to {value}"},
	{"audit.password_changed", "password"},
	{"audit.run_planned_at", "planned at {}"},
	{"audit.runs_backfilled", "{} runs from {} to {}"},
	{"audit.runs_passed_over", "the runs that were passed over before {}"},
	{"task.previous_state", "it was {value}"},
}

// releasedParameterChanges were listed with commas in the audit log. {setting} stands for a value, which may be in quotes.
var releasedParameterChanges = []form{
	{"parameter.changed", "{} from {setting} to {setting}"},
	{"parameter.set", "{} set to {setting}"},
	{"parameter.removed", "{} removed (it was {setting})"},
}
