package config

import (
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/google/jsonschema-go/jsonschema"
)

// scalarSchemas are the ways in which single values are written. Each may be left empty, or be a variable.
func scalarSchemas() map[string]*jsonschema.Schema {
	return map[string]*jsonschema.Schema{
		"text": {Types: []string{"string", "number", "boolean", "null"}},
		"variable": {
			Types: []string{"string", "null"}, Pattern: `\$\{`, Description: "${NAME} or ${NAME:-default}",
		},
		"switch": orVariable(&jsonschema.Schema{Enum: []any{true, false, "yes", "no", "on", "off", 1, 0}}),
		"duration": {
			Types: []string{"string", "integer", "null"}, Maximum: new(0.0), Minimum: new(0.0),
			Pattern:     `^0$|\$\{|^([\d.]+ *(ns|[uµμ]s|ms|[smhdSMHD]) *)+$`,
			Description: "A length of time with a unit, such as 500ms, 30s, 15m, 2h or 90d",
		},
	}
}

func defined(name string) *jsonschema.Schema { return &jsonschema.Schema{Ref: "#/definitions/" + name} }

func orVariable(s *jsonschema.Schema) *jsonschema.Schema {
	return &jsonschema.Schema{AnyOf: []*jsonschema.Schema{s, defined("variable")}}
}

func oneOf(words []string) *jsonschema.Schema {
	s := &jsonschema.Schema{}
	for _, word := range words {
		s.Enum = append(s.Enum, word)
	}
	return s
}

// schemaOf describes what the decoder takes for a target that holds its defaults.
func schemaOf(target any) *jsonschema.Schema { return valueSchema(reflect.ValueOf(target).Elem(), nil) }

// valueSchema follows [decoder.value]. rules are the parts of a validate tag.
func valueSchema(v reflect.Value, rules []string) *jsonschema.Schema {
	switch t := v.Type(); {
	case t.Kind() == reflect.Pointer:
		return valueSchema(reflect.Zero(t.Elem()), rules)
	case isScalar(t):
		return singleSchema(v, rules)
	case t.Kind() == reflect.Struct:
		return structSchema(v)
	case t.Kind() == reflect.Map:
		entry := valueSchema(reflect.Zero(t.Elem()), nil)
		return &jsonschema.Schema{Types: []string{"object", "null"}, AdditionalProperties: entry}
	case t.Kind() == reflect.Slice:
		item := valueSchema(reflect.Zero(t.Elem()), rules[slices.Index(rules, "dive")+1:])
		return &jsonschema.Schema{AnyOf: []*jsonschema.Schema{{Type: "array", Items: item}, item.CloneSchemas()}}
	}
	return &jsonschema.Schema{}
}

func structSchema(v reflect.Value) *jsonschema.Schema {
	s := &jsonschema.Schema{
		Types: []string{"object", "null"}, Properties: map[string]*jsonschema.Schema{},
		AdditionalProperties: &jsonschema.Schema{Not: &jsonschema.Schema{}},
	}
	for f, value := range v.Fields() {
		key, rules := keyOf(f), strings.Split(f.Tag.Get("validate"), ",")
		if !isSetting(f) || f.Type == reflect.TypeFor[*node]() {
			continue
		}
		s.Properties[key] = valueSchema(value, rules)
		if rules[0] == "required" && value.IsZero() {
			s.Required = append(s.Required, key)
		}
	}
	return s
}

func singleSchema(v reflect.Value, rules []string) *jsonschema.Schema {
	number := &jsonschema.Schema{Type: "integer", Minimum: new(0.0)}
	for _, rule := range rules {
		name, value, _ := strings.Cut(rule, "=")
		bound, _ := strconv.ParseFloat(value, 64) // only a number's bounds are used
		switch name {
		case "oneof":
			return orVariable(oneOf(strings.Fields(value)))
		case "min", "gte":
			number.Minimum = &bound
		case "max", "lte":
			number.Maximum = &bound
		}
	}
	switch {
	case v.Type() == reflect.TypeFor[time.Duration]():
		return defined("duration")
	case v.Kind() == reflect.String || readsItself(v.Type()):
		return defined("text")
	case v.Kind() == reflect.Bool:
		return defined("switch")
	case v.CanFloat():
		number.Type = "number"
	}
	return orVariable(number)
}
