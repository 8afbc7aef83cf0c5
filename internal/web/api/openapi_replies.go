package api

import (
	"maps"
	"slices"

	"github.com/danielgtaylor/huma/v2"
)

// letRepliesGrow opens the schemas that no request uses, so that a generated client accepts a later version's fields and values.
// Requests stay strict, as the server is.
func letRepliesGrow(document *huma.OpenAPI) {
	registry := document.Components.Schemas
	seen := map[*huma.Schema]bool{}
	var walk func(*huma.Schema, func(*huma.Schema))
	walk = func(s *huma.Schema, visit func(*huma.Schema)) {
		if s == nil || seen[s] {
			return
		}
		seen[s] = true
		visit(s)
		values, _ := s.AdditionalProperties.(*huma.Schema)
		properties := slices.Collect(maps.Values(s.Properties))
		others := []*huma.Schema{s.Items, values, registry.SchemaFromRef(s.Ref)}
		for _, part := range slices.Concat(properties, s.OneOf, s.AnyOf, others) {
			walk(part, visit)
		}
	}
	for _, path := range document.Paths {
		for _, op := range []*huma.Operation{path.Post, path.Put, path.Patch} {
			if op != nil && op.RequestBody != nil {
				walk(op.RequestBody.Content["application/json"].Schema, func(*huma.Schema) {})
			}
		}
	}
	for _, schema := range registry.Map() {
		walk(schema, func(s *huma.Schema) {
			if s.AdditionalProperties == false {
				s.AdditionalProperties = nil
			}
			if s.Enum != nil {
				s.Extensions, s.Enum = map[string]any{"x-extensible-enum": s.Enum}, nil
			}
		})
	}
}
