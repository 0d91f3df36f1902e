package config

import (
	"errors"
	"fmt"
	"reflect"
	"strings"

	"github.com/go-playground/validator/v10"
	"golang.org/x/net/http/httpguts"

	"chatgateway/channels"
)

func newValidator() *validator.Validate {
	v := validator.New()
	v.RegisterTagNameFunc(keyOf)
	for tag, holds := range map[string]func(string) bool{
		"header_name": httpguts.ValidHeaderFieldName, "header_value": httpguts.ValidHeaderFieldValue,
	} {
		check := func(f validator.FieldLevel) bool { return holds(f.Field().String()) }
		_ = v.RegisterValidation(tag, check) // it refuses only an empty or reserved tag
	}
	return v
}

// writtenKey turns the validator's "Settings.mcp[shop].tools[0]" into "mcp.shop.tools".
func writtenKey(namespace string) string {
	_, key, _ := strings.Cut(namespace, ".")
	if strings.HasSuffix(key, "]") {
		key = key[:strings.LastIndex(key, "[")]
	}
	return strings.NewReplacer("[", ".", "]", "").Replace(key)
}

// validate reports each broken validate tag of target at its key's line.
func (d *decoder) validate(n *node, path string, target any) {
	broken, _ := errors.AsType[validator.ValidationErrors](d.validator.Struct(target))
	for _, e := range broken {
		d.faultAt(n, path, writtenKey(e.Namespace()), "%s", explain(e))
	}
}

func explain(e validator.FieldError) string {
	unit := map[reflect.Kind]string{reflect.String: " characters", reflect.Slice: " items"}[e.Kind()]
	switch e.Tag() {
	case "required":
		return "is missing or empty; set it"
	case "oneof":
		return "is not a known value; " + suggest(fmt.Sprint(e.Value()), strings.Fields(e.Param()))
	case "min", "gte":
		return "must be at least " + e.Param() + unit
	case "max", "lte":
		return "must be at most " + e.Param() + unit
	case "len":
		return "must be exactly " + e.Param() + unit
	case "gt":
		return "must be more than " + e.Param() + unit
	case "http_url", "url":
		return "must be an address that starts with http:// or https://"
	case "header_name": // without its colon, the name holds the secret too
		return "has a name that is not a valid header; write each as Name: value, with no space in the name"
	case "header_value":
		return "must be on one line"
	case "number", "numeric":
		return "must be digits only"
	default:
		return strings.TrimSpace("does not meet the rule: " + e.Tag() + " " + e.Param())
	}
}

// constructorFault places the complaints of a kind's constructor.
func (d *decoder) constructorFault(n *node, path string, err error) {
	if several, ok := err.(interface{ Unwrap() []error }); ok {
		for _, one := range several.Unwrap() {
			d.constructorFault(n, path, one)
		}
	} else if setting, ok := errors.AsType[*channels.SettingError](err); ok {
		d.faultAt(n, path, setting.Key, "%s", setting.Problem)
	} else if err != nil {
		d.fault(n.line, path, "%v", err)
	}
}
