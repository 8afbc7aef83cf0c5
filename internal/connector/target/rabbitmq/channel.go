package rabbitmq

import (
	amqp "github.com/rabbitmq/amqp091-go"

	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/wire"
)

type message struct {
	*target.Handoff
	exchange, routingKey string
	content              amqp.Publishing
}

// channel carries one message at a time. The broker objects to a message by closing its channel,
// which would leave any other on that channel in doubt.
type channel struct {
	amqp    *amqp.Channel // nil until first used
	returns chan amqp.Return
	closes  chan *amqp.Error
}

func (c *channel) open(connection *amqp.Connection) error {
	if c.amqp != nil && !c.amqp.IsClosed() {
		return nil
	}
	opened, err := connection.Channel()
	if err != nil {
		return err
	}
	if err := opened.Confirm(false); err != nil {
		return err
	}
	*c = channel{opened, opened.NotifyReturn(make(chan amqp.Return, 1)), opened.NotifyClose(make(chan *amqp.Error, 1))}
	return nil
}

// publish blocks until the broker answers or the connection ends.
func (c *channel) publish(connection *amqp.Connection, m message) target.Outcome {
	if err := c.open(connection); err != nil {
		return target.NotSent(err)
	}
	if !m.Begin() {
		return target.NotSent(i18n.Errorf("broker|withdrawn"))
	}
	const mandatory, immediate = true, false
	confirmation, err := c.amqp.PublishWithDeferredConfirm(m.exchange, m.routingKey, mandatory, immediate, m.content)
	if err != nil {
		return m.Interrupted(err)
	}
	acked := confirmation.Wait()
	select {
	case returned, ok := <-c.returns: // an unroutable message is acked too, after its return
		if ok {
			return failed("no queue is bound for the routing key %q (%s); declare or bind one", m.routingKey, returned.ReplyText)
		}
	default:
	}
	switch {
	case acked:
		return target.Outcome{Kind: wire.OutcomeAccepted, Detail: i18n.Say("broker|confirmed")}
	case !c.amqp.IsClosed():
		return failed("the broker did not take the message (nack); a queue may be full")
	}
	switch cause := <-c.closes; {
	case cause == nil:
		return m.Interrupted(amqp.ErrClosed)
	case cause.Server && (cause.Code == amqp.NotFound || cause.Code == amqp.AccessRefused):
		return failed("%s", cause.Reason)
	case cause.Server && (cause.Code == amqp.PreconditionFailed || cause.Code == amqp.ContentTooLarge):
		return target.Refused(i18n.Verbatim(cause.Reason).Err())
	default:
		return m.Interrupted(cause)
	}
}

func failed(detail i18n.Phrase, args ...any) target.Outcome {
	return target.Outcome{Kind: wire.OutcomeFailed, Detail: i18n.Say(detail, args...)}
}
