package sqlstore

import (
	"database/sql"
	"database/sql/driver"
	"fmt"
	"reflect"
)

// assign stores a driver's value through a pointer, as [sql.Rows.Scan] would.
func assign(dest any, value driver.Value) error {
	switch dest := dest.(type) {
	case sql.Scanner:
		return dest.Scan(value)
	case *any:
		*dest = value
		return nil
	}
	target := reflect.ValueOf(dest).Elem()
	kind := target.Kind()
	whole, isWhole := value.(int64)
	fraction, isReal := value.(float64)
	text, isText := value.(string)
	blob, isBlob := value.([]byte)
	switch {
	case isWhole && target.CanInt() && !target.OverflowInt(whole):
		target.SetInt(whole)
	case isWhole && kind == reflect.Bool:
		target.SetBool(whole != 0)
	case (isWhole || isReal) && target.CanFloat():
		target.SetFloat(fraction + float64(whole))
	case (isText || isBlob) && kind == reflect.String:
		target.SetString(text + string(blob))
	case isText && takesBytes(target):
		target.SetBytes([]byte(text))
	case (isBlob || value == nil) && takesBytes(target):
		target.SetBytes(blob)
	default:
		return convert(target, value)
	}
	return nil
}

// convert stores a value of another kind than its target's, by the rules of database/sql.
func convert(target reflect.Value, value driver.Value) error {
	var flag sql.NullBool
	var whole sql.NullInt64
	var fraction sql.NullFloat64
	var text sql.NullString
	switch kind := target.Kind(); {
	case kind == reflect.Pointer && value == nil:
		target.SetZero()
	case kind == reflect.Pointer:
		target.Set(reflect.New(target.Type().Elem()))
		return assign(target.Interface(), value)
	case value == nil:
		return fmt.Errorf("NULL does not fit a %s", target.Type())
	case reflect.TypeOf(value) == target.Type():
		target.Set(reflect.ValueOf(value))
	case kind == reflect.Bool && flag.Scan(value) == nil:
		target.SetBool(flag.Bool)
	case target.CanInt() && whole.Scan(value) == nil && !target.OverflowInt(whole.Int64):
		target.SetInt(whole.Int64)
	case target.CanUint() && whole.Scan(value) == nil && whole.Int64 >= 0 && !target.OverflowUint(uint64(whole.Int64)):
		target.SetUint(uint64(whole.Int64))
	case target.CanFloat() && fraction.Scan(value) == nil:
		target.SetFloat(fraction.Float64)
	case kind == reflect.String && text.Scan(value) == nil:
		target.SetString(text.String)
	case takesBytes(target) && text.Scan(value) == nil:
		target.SetBytes([]byte(text.String))
	default:
		return fmt.Errorf("a %T does not fit a %s", value, target.Type())
	}
	return nil
}

func takesBytes(target reflect.Value) bool {
	return target.Kind() == reflect.Slice && target.Type().Elem().Kind() == reflect.Uint8
}
