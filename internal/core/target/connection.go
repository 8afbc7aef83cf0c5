package target

import (
	"bytes"
	"context"
	"strings"
	"time"
	"unicode"

	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/plain"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/internal/lib/secret"
	"github.com/duly-scheduler/duly/internal/lib/strictjson"
	"github.com/duly-scheduler/duly/wire"
)

const maxDetailBytes = 500

// Connection reaches one version of a target and its guard. Its outcomes are safe to store and to show.
type Connection struct {
	sender  Sender
	guard   *Guard
	secrets secret.Scrubber

	namespace string
	contact   func(context.Context, string) (*wire.Contact, error)
}

// Connect resolves a target's secrets as they are now.
func (k Kind) Connect(t *Target) (*Connection, error) {
	d, err := k.read(t.Document)
	if err != nil {
		return nil, err
	}
	if err := t.LostSecret(); err != nil {
		return nil, err
	}
	return k.connect(t.Namespace, d)
}

func (k Kind) connect(namespace string, d *document) (_ *Connection, err error) {
	if err := k.Off[d.Type]; err != nil {
		return nil, problem.Field("type", "%s", err)
	}
	c := Connection{namespace: namespace}
	if k.Contacts != nil {
		c.contact = func(ctx context.Context, name string) (*wire.Contact, error) { return k.Contacts(ctx, namespace, name) }
	}
	if err := k.Vault.Resolve(namespace, d.secrets(), &c.secrets); err != nil {
		return nil, err
	}
	if d.Guard != nil {
		c.guard, err = k.openGuard(namespace, d.Guard, &c.secrets)
		if err != nil {
			return nil, err
		}
	}
	c.sender, err = d.settings.Open(&c.secrets)
	if err != nil {
		return nil, err
	}
	return &c, nil
}

// Close is called after the last use.
func (c *Connection) Close() {
	c.sender.Close()
	if c.guard != nil && c.guard.endpoint != nil {
		c.guard.endpoint.Close()
	}
}

// SameSecrets reports whether two connections have the same secrets, so that none has been rotated.
func (c *Connection) SameSecrets(other *Connection) bool { return c.secrets.Equal(&other.secrets) }

// Local reports whether the work of a send goes on in this node.
func (c *Connection) Local() bool {
	_, local := c.sender.(Local)
	return local
}

// Send sends once.
func (c *Connection) Send(ctx context.Context, delivery Delivery) Outcome {
	return c.Call(ctx, delivery, c.sender.Send)
}

// Receipt asks what became of a delivery whose outcome was unknown. The target's Vendor must offer Receipts.
func (c *Connection) Receipt(ctx context.Context, delivery Delivery) Outcome {
	return c.Call(ctx, delivery, c.sender.(Receipter).Receipt)
}

// ReadAt says when the message that was accepted with a result was read. The target's Vendor must offer Reads.
func (c *Connection) ReadAt(ctx context.Context, result []byte) (time.Time, error) {
	at, err := c.sender.(ReadReporter).ReadAt(ctx, result)
	if err != nil {
		return at, c.cleanText(i18n.Of(err)).Err()
	}
	return at, nil
}

// Call makes an attempt with the given function, and makes its outcome safe to store. A panic is an unknown outcome.
func (c *Connection) Call(ctx context.Context, delivery Delivery, send func(context.Context, Delivery) Outcome) (outcome Outcome) {
	defer func() {
		if cause := recover(); cause != nil {
			outcome = Outcome{Kind: wire.OutcomeUnknown, Detail: i18n.Say("the sender crashed: %v", cause)}
		}
		outcome = c.clean(outcome)
	}()
	delivery.Namespace = c.namespace
	delivery.Contact = c.contact
	return send(ctx, delivery)
}

// cleanText removes secrets before it shortens the text. Otherwise half of a secret could be left.
func (c *Connection) cleanText(text i18n.Text) i18n.Text {
	return PrintableText(text.Map(c.secrets.Scrub))
}

// clean makes an outcome safe to store. It drops a result that is not JSON.
func (c *Connection) clean(outcome Outcome) Outcome {
	outcome.Detail = c.cleanText(outcome.Detail)
	outcome.Output = plain.Storable(c.secrets.Scrub(outcome.Output))
	if len(outcome.Result) > 0 {
		outcome.Result = trimReply([]byte(c.secrets.Scrub(string(outcome.Result))))
		if !strictjson.IsPayload(outcome.Result) {
			outcome.Result = nil
		}
	}
	return outcome
}

// trimReply removes what may surround a receiver's JSON. Some frameworks write a byte order mark.
func trimReply(body []byte) []byte { return bytes.Trim(body, "\ufeff \t\r\n") }

// Printable makes outside text fit for a task's history: valid, on one line, and short.
func Printable(text string) string {
	return strings.TrimSpace(withoutControls(plain.Shorten(text, maxDetailBytes)))
}

// PrintableText is Printable for a text that may quote an outside one.
func PrintableText(text i18n.Text) i18n.Text {
	return text.Shorten(maxDetailBytes).Map(withoutControls).TrimSpace()
}

func withoutControls(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text)
}
