package agents

import (
	"reflect"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"chatgateway/internal/lib/payload"
)

// Bounds on naming the unknown fields of a reply.
const (
	MaxUnknownFields = 20
	maxFieldChars    = 64
)

// unknownFields adds to found the paths in value that decoding into shape passes over, such as "messages[].private".
func unknownFields(found []string, value gjson.Result, shape reflect.Type, path string) []string {
	switch {
	case shape.Kind() == reflect.Pointer:
		return unknownFields(found, value, shape.Elem(), path)
	case shape.Kind() == reflect.Slice && value.IsArray():
		for _, item := range value.ForEach {
			found = unknownFields(found, item, shape.Elem(), path+"[]")
		}
	case shape.Kind() == reflect.Struct && value.IsObject():
		if path != "" {
			path += "."
		}
		for key, item := range value.ForEach {
			name := path + payload.Clip(key.Str, maxFieldChars)
			if field, known := fieldType(shape, key.Str); known {
				found = unknownFields(found, item, field, name)
			} else if len(found) < MaxUnknownFields && !slices.Contains(found, name) {
				found = append(found, name)
			}
		}
	}
	return found
}

// fieldType finds a key's field as encoding/json does, without regard to case.
func fieldType(shape reflect.Type, key string) (reflect.Type, bool) {
	for _, field := range reflect.VisibleFields(shape) {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "-" && name != "" && strings.EqualFold(name, key) {
			return field.Type, true
		}
	}
	return nil, false
}
