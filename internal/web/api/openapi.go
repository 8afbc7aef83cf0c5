package api

import (
	"cmp"
	"maps"
	"net/http"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/duly-scheduler/duly/internal/core/auth"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/wire"
)

const schemaPrefix = "#/components/schemas/"

// Package wire cannot import huma, so these types say for it what reflection cannot see.
type (
	timeSchema      struct{}
	stringsSchema   struct{}
	stateSchema     struct{}
	prioritySchema  struct{}
	verdictSchema   struct{}
	roleSchema      struct{}
	recipientSchema struct{}
)

func (timeSchema) Schema(huma.Registry) *huma.Schema {
	return &huma.Schema{Type: huma.TypeString, Format: "date-time"}
}

func (stringsSchema) Schema(huma.Registry) *huma.Schema {
	text := &huma.Schema{Type: huma.TypeString}
	return &huma.Schema{OneOf: []*huma.Schema{text, {Type: huma.TypeArray, Items: text}}}
}

func (recipientSchema) Schema(registry huma.Registry) *huma.Schema {
	return &huma.Schema{OneOf: []*huma.Schema{{Type: huma.TypeString}, registry.Schema(reflect.TypeFor[wire.InlineContact](), true, "")}}
}

func (stateSchema) Schema(huma.Registry) *huma.Schema { return enum(wire.States()...) }
func (roleSchema) Schema(huma.Registry) *huma.Schema  { return enum(wire.Roles()...) }

func (prioritySchema) Schema(huma.Registry) *huma.Schema {
	return enum(wire.High, wire.Normal, wire.Low)
}

func (verdictSchema) Schema(huma.Registry) *huma.Schema {
	return enum(wire.AsDelivered, wire.AsRetry, wire.AsDead)
}

func enum[S ~string](values ...S) *huma.Schema {
	schema := &huma.Schema{Type: huma.TypeString}
	for _, value := range values {
		schema.Enum = append(schema.Enum, string(value))
	}
	return schema
}

// English only: the OpenAPI document is for programmers.
func newOpenAPI() *huma.OpenAPI {
	registry := huma.NewMapRegistry(schemaPrefix, huma.DefaultSchemaNamer)
	for from, to := range map[reflect.Type]any{
		reflect.TypeFor[wire.Time](): timeSchema{}, reflect.TypeFor[wire.Strings](): stringsSchema{},
		reflect.TypeFor[wire.State](): stateSchema{}, reflect.TypeFor[wire.Priority](): prioritySchema{},
		reflect.TypeFor[wire.Verdict](): verdictSchema{}, reflect.TypeFor[wire.Role](): roleSchema{},
		reflect.TypeFor[wire.Recipient](): recipientSchema{},
	} {
		registry.RegisterTypeAlias(from, reflect.TypeOf(to))
	}
	return &huma.OpenAPI{
		OpenAPI: "3.1.0",
		Info: &huma.Info{
			Title:   "Duly",
			Version: "1",
			Description: "Delivers what comes due, and accounts for all of it. " +
				"The words of problems, reasons, details and errors follow the request's Accept-Language: " +
				"Chinese for zh, and otherwise English. Their codes are the same in every language, so have programs go by those.",
			License: &huma.License{Name: "Apache-2.0", Identifier: "Apache-2.0"},
		},
		Components: &huma.Components{
			Schemas:         registry,
			SecuritySchemes: map[string]*huma.SecurityScheme{"token": {Type: "http", Scheme: "bearer"}},
		},
		Security: []map[string][]string{{"token": {}}},
	}
}

// describe adds a route to the document, from the same types that serve it.
//
// English only: the OpenAPI document is for programmers.
func (a *api) describe(op operation, query, body, reply reflect.Type) {
	roles := i18n.English.Words(auth.RolesWith(op.Right))
	described := &huma.Operation{
		Method: op.Method, Path: op.Path, OperationID: op.ID, Summary: op.Summary,
		Description: "Roles: " + roles + ". " + op.describeScope(), Tags: []string{strings.Split(op.Path, "/")[2]},
		Parameters: parameters(op, query),
		Responses: map[string]*huma.Response{"default": {
			Description: "A problem, worded as Accept-Language asks. 429 and 503 come with Retry-After.",
			Content:     map[string]*huma.MediaType{"application/problem+json": {Schema: a.schemaOf(op, reflect.TypeFor[wire.Problem]())}},
		}},
	}
	content := func(t reflect.Type) map[string]*huma.MediaType {
		switch t {
		case reflect.TypeFor[none]():
			return nil
		case reflect.TypeFor[wire.Archive]():
			return map[string]*huma.MediaType{"application/gzip": {}}
		}
		return map[string]*huma.MediaType{"application/json": {Schema: a.schemaOf(op, t)}}
	}
	if accepted := content(body); accepted != nil {
		// An empty body is read as an empty object.
		schema := accepted["application/json"].Schema
		schema = cmp.Or(a.openAPI.Components.Schemas.SchemaFromRef(schema.Ref), schema)
		described.RequestBody = &huma.RequestBody{Required: len(schema.Required)+len(schema.OneOf) > 0, Content: accepted}
	}
	for _, status := range op.Statuses {
		response := &huma.Response{Description: http.StatusText(status)}
		if status != http.StatusNoContent {
			response.Content = content(reply)
		}
		described.Responses[strconv.Itoa(status)] = response
	}
	a.openAPI.AddOperation(described)
}

func (a *api) schemaOf(op operation, t reflect.Type) *huma.Schema {
	definition := &huma.Schema{Ref: schemaPrefix + string(op.Kind)}
	switch t {
	case reflect.TypeFor[wire.Definition](), reflect.TypeFor[wire.Document]():
		return definition
	case reflect.TypeFor[wire.List[wire.Definition]]():
		return &huma.Schema{Type: huma.TypeObject, Required: []string{"items"}, Properties: map[string]*huma.Schema{
			"items": {Type: huma.TypeArray, Items: definition}, "next": {Type: huma.TypeString},
		}}
	}
	return a.openAPI.Components.Schemas.Schema(t, true, "")
}

// English only: the OpenAPI document is for programmers.
func parameters(op operation, query reflect.Type) []*huma.Param {
	text := &huma.Schema{Type: huma.TypeString}
	header := func(name, description string) *huma.Param {
		return &huma.Param{Name: name, In: "header", Schema: text, Description: description}
	}
	params := []*huma.Param{header(wire.NamespaceHeader, "The default is "+wire.DefaultNamespace+".")}
	if name := pathVariable(op.Path); name != "" {
		params = append(params, &huma.Param{Name: name, In: "path", Required: true, Schema: text})
	}
	if op.Conditional {
		params = append(params, header("If-Match", "The version that it must still have; 412 if not."))
	}
	fields := queryFields(query)
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		param := &huma.Param{Name: name, In: "query", Schema: text, Description: fields[name].Tag.Get("doc")}
		switch fields[name].Type.Kind() {
		case reflect.Int, reflect.Int64:
			param.Schema = &huma.Schema{Type: huma.TypeInteger}
		case reflect.Bool:
			param.Schema = &huma.Schema{Type: huma.TypeBoolean}
		case reflect.Slice:
			param.Schema = &huma.Schema{Type: huma.TypeArray, Items: text}
		default:
		}
		params = append(params, param)
	}
	return params
}
