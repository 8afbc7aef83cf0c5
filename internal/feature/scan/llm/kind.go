// Package llm asks a language model behind an OpenAI-compatible endpoint, and checks what it answers.
package llm

import (
	"cmp"
	"net/http"
	"strings"
	"time"

	"golang.org/x/net/http/httpguts"

	"github.com/duly-scheduler/duly/internal/core/catalog"
	"github.com/duly-scheduler/duly/internal/lib/field"
	"github.com/duly-scheduler/duly/internal/lib/outbound"
	"github.com/duly-scheduler/duly/internal/lib/schema"
	"github.com/duly-scheduler/duly/internal/lib/secret"
	"github.com/duly-scheduler/duly/internal/lib/strictjson"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

const (
	formatObject = "json_object"
	formatSchema = "json_schema"

	completionsPath  = "/chat/completions"
	defaultTimeout   = 2 * time.Minute
	defaultMaxTokens = 8192
	mostMaxTokens    = 32_768
	// maxReplyBytes leaves room for a stream, which takes some hundred bytes for each token.
	maxReplyBytes = 16 << 20
)

// Spec is a model's document.
type Spec struct {
	URL       secret.URL    `json:"url" doc:"The provider's base URL, such as https://api.openai.com/v1."`
	Model     string        `json:"model" doc:"The provider's name for the model."`
	APIKey    secret.Value  `json:"api_key,omitzero" doc:"Sent as a bearer token."`
	Format    string        `json:"format,omitzero" enum:"json_object,json_schema" doc:"How the provider is told to answer in JSON. The default is json_object."`
	Timeout   wire.Duration `json:"timeout,omitzero" doc:"For one question, with its retries. The default is 2m."`
	MaxTokens *int          `json:"max_tokens,omitzero" doc:"The longest answer, with any reasoning. The default is 8192."`
	Options   options       `json:"options,omitempty" doc:"Further members of each request, such as enable_thinking or temperature."`
	outbound.Network
}

// Kind is the catalog's kind for models.
type Kind struct{ Vault secret.Vault }

// Check is part of catalog.Kind.
func (k Kind) Check(namespace string, document, previous []byte) ([]byte, []catalog.Reference, error) {
	var s, before Spec
	if err := strictjson.Decode(document, &s); err != nil {
		return nil, nil, err
	}
	_ = strictjson.Decode(previous, &before) // A new model has none, and then no mask has a secret behind it.
	if err := secret.Unmask(&s, &before); err != nil {
		return nil, nil, err
	}
	if _, err := k.open(namespace, s); err != nil {
		return nil, nil, err
	}
	checked, err := strictjson.Merge(s)
	return checked, nil, err
}

// Show is part of catalog.Kind.
func (Kind) Show(document []byte) ([]byte, error) {
	var s Spec
	if err := strictjson.Decode(document, &s); err != nil {
		return nil, err
	}
	secret.Mask(&s)
	return strictjson.Merge(s)
}

// Applied has nothing to do, since each run reads the model anew.
func (Kind) Applied(*store.Tx, *catalog.Definition, *catalog.Definition) error { return nil }

// Schema is part of catalog.Kind.
func (Kind) Schema(registry schema.Registry, header map[string]*schema.Schema) *schema.Schema {
	return catalog.StructSchema[Spec](registry, header)
}

// Open resolves a model's secrets as they are now. It makes no connection.
func (k Kind) Open(d *catalog.Definition) (*Client, error) {
	var s Spec
	if err := strictjson.Decode(d.Document, &s); err != nil {
		return nil, err
	}
	if err := d.LostSecret(); err != nil {
		return nil, err
	}
	return k.open(d.Namespace, s)
}

func (k Kind) open(namespace string, s Spec) (*Client, error) {
	known := new(secret.Scrubber)
	if err := k.Vault.Resolve(namespace, &s, known); err != nil {
		return nil, err
	}
	var r field.Reader
	c := &Client{
		known:     known,
		model:     s.Model,
		format:    cmp.Or(s.Format, formatObject),
		path:      completionsPath,
		backoff:   firstBackoff,
		timeout:   cmp.Or(r.Duration("timeout", s.Timeout, time.Millisecond), defaultTimeout),
		maxTokens: int64(r.Count("max_tokens", s.MaxTokens, mostMaxTokens)),
		options:   s.Options,
	}
	s.Options.check(&r)
	r.Check("format", field.OneOf(s.Format, formatObject, formatSchema))
	if s.Model == "" {
		r.Fail("model", "is required; give the provider's name for the model")
	}
	if address, _, _ := strings.Cut(string(s.URL), "?"); strings.HasSuffix(address, completionsPath) {
		c.path = ""
	}
	headers := map[string]secret.Value{}
	if !httpguts.ValidHeaderFieldValue(string(s.APIKey)) {
		r.Fail("api_key", "holds a line break or a control character; remove it")
	} else if s.APIKey != "" {
		headers["Authorization"] = "Bearer " + s.APIKey
	}
	var err error
	c.endpoint, err = outbound.NewEndpoint(http.MethodPost, s.URL, headers, s.Network, known)
	r.Add(err)
	if err := r.Err(); err != nil {
		return nil, err
	}
	c.endpoint.SuccessLimit = maxReplyBytes
	c.quirks.Store(new(initialQuirks(c.endpoint.Host(), c.options)))
	return c, nil
}
