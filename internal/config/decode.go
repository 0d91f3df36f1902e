package config

import (
	"fmt"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/go-playground/validator/v10"
)

// decoder fills structs from nodes. The YAML library stops at the first fault
// and knows nothing of variables or secrets; this goes on, to report them all.
type decoder struct {
	dir       string
	lookUp    func(string) (string, bool)
	validator *validator.Validate
	faults    []Fault
}

func newDecoder(dir string, lookUp func(string) (string, bool)) *decoder {
	return &decoder{dir: dir, lookUp: lookUp, validator: newValidator()}
}

func keyOf(f reflect.StructField) string {
	key, _, _ := strings.Cut(f.Tag.Get("yaml"), ",")
	return key
}

func isSetting(f reflect.StructField) bool {
	return f.IsExported() && keyOf(f) != "" && keyOf(f) != "-"
}

// fault notes a problem, unless it only follows from one at the same key.
func (d *decoder) fault(line int, key, format string, args ...any) {
	if !slices.ContainsFunc(d.faults, func(f Fault) bool { return f.Key == key }) {
		d.report(Fault{line, key, fmt.Sprintf(format, args...)})
	}
}

// faultAt notes a problem with a key of the mapping n, which stands at path.
func (d *decoder) faultAt(n *node, path, key, format string, args ...any) {
	d.fault(n.lineOf(key), join(path, key), format, args...)
}

// report notes a problem that stands by itself, once however often its key is read.
func (d *decoder) report(f Fault) {
	if !slices.Contains(d.faults, f) {
		d.faults = append(d.faults, f)
	}
}

// unknownKey names the key, unless it may be a value that lost its place: inside
// braces, both "token:abc" and the "b" of "secrets: a, b" are keys without a value.
func (d *decoder) unknownKey(value *node, path, key string, known []string) {
	if _, near := nearest(key, known); value.shape == null && (!near || strings.Contains(key, ":")) {
		const problem = "holds an unknown key without a value; put a space after each colon, and brackets around a list"
		d.report(Fault{value.line, path, problem})
		return
	}
	d.fault(value.line, join(path, key), "unknown key; %s", suggest(key, known))
}

// section fills the structs that share one mapping, and validates them.
func (d *decoder) section(n *node, path string, targets ...any) {
	d.fields(n, path, true, targets...)
	for _, target := range targets {
		d.validate(n, path, target)
	}
}

// fields fills the structs that targets point to. With strict, a key that none of them has is a fault.
func (d *decoder) fields(n *node, path string, strict bool, targets ...any) {
	type field struct {
		value  reflect.Value
		isPath bool
	}
	known := map[string]field{}
	for _, target := range targets {
		for f, value := range reflect.ValueOf(target).Elem().Fields() {
			if isSetting(f) {
				known[keyOf(f)] = field{value, f.Tag.Get("path") == "true"}
			}
		}
	}
	if !d.isMapping(n, path) {
		return
	}
	for i, key := range n.keys {
		f, ok := known[key]
		switch {
		case f.isPath:
			d.filePath(n.items[i], join(path, key), f.value)
		case ok:
			d.value(n.items[i], join(path, key), f.value)
		case strict:
			d.unknownKey(n.items[i], path, key, sortedKeys(known))
		}
	}
}

// filePath fills a field that names a file, relative to the configuration.
func (d *decoder) filePath(n *node, path string, v reflect.Value) {
	if v.Kind() != reflect.String {
		d.fault(n.line, path, "%v", unfillable(v.Type()))
		return
	}
	d.value(n.withoutFilePrefix(), path, v)
	if v.String() != "" {
		v.SetString(d.resolve(v.String()))
	}
}

func (d *decoder) isMapping(n *node, path string) bool {
	if n.shape != mapping && n.shape != null {
		d.fault(n.line, path, "must hold keys and values, indented below it")
	}
	return n.shape == mapping
}

func (d *decoder) value(n *node, path string, v reflect.Value) {
	switch {
	case n.shape == null:
	case v.Type() == reflect.TypeFor[*node]():
		v.Set(reflect.ValueOf(n))
	case v.Kind() == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		d.value(n, path, v.Elem())
	case isScalar(v.Type()):
		d.single(n, path, v)
	case v.Kind() == reflect.Struct:
		d.fields(n, path, true, v.Addr().Interface())
	case v.Kind() == reflect.Map:
		d.fillMap(n, path, v)
	case v.Kind() == reflect.Slice:
		d.fillSlice(n, path, v)
	default:
		d.fault(n.line, path, "%v", unfillable(v.Type()))
	}
}

func (d *decoder) fillMap(n *node, path string, v reflect.Value) {
	v.Set(reflect.MakeMap(v.Type()))
	if !d.isMapping(n, path) {
		return
	}
	for i, name := range n.keys {
		item := reflect.New(v.Type().Elem()).Elem()
		d.value(n.items[i], join(path, name), item)
		v.SetMapIndex(d.mapKey(name, n.items[i].line, path, v.Type().Key()), item)
	}
}

func (d *decoder) fillSlice(n *node, path string, v reflect.Value) {
	items := n.items
	if n.shape != list {
		items = []*node{n} // one value is a list of one
	}
	v.Set(reflect.MakeSlice(v.Type(), len(items), len(items)))
	for i, item := range items {
		d.value(item, path, v.Index(i))
	}
}

func (d *decoder) single(n *node, path string, v reflect.Value) {
	if n.shape != scalar {
		d.fault(n.line, path, "must be a single value; put quotes around text that starts with a bracket")
	} else if err := d.scalar(n.text, v); err != nil {
		d.report(Fault{n.line, path, err.Error()})
	}
}

// mapKey takes a name as it is written, and reads any other type of key as a value.
func (d *decoder) mapKey(text string, line int, path string, t reflect.Type) reflect.Value {
	key := reflect.New(t).Elem()
	if t.Kind() == reflect.String {
		key.SetString(text)
	} else if err := d.scalar(text, key); err != nil {
		d.report(Fault{line, join(path, text), err.Error()})
	}
	return key
}

func (d *decoder) resolve(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(d.dir, path)
}
