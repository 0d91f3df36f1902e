package sqlstore

import (
	"database/sql"
	"database/sql/driver"
	"fmt"
	"reflect"
)

// assign stores one of SQLite's values through a pointer, as [sql.Rows.Scan] would, less its parsing of text.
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
	takesBytes := kind == reflect.Slice && target.Type().Elem().Kind() == reflect.Uint8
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
	case isText && takesBytes:
		target.SetBytes([]byte(text))
	case (isBlob || value == nil) && takesBytes:
		target.SetBytes(blob)
	default:
		return fmt.Errorf("a %T does not fit a %T", value, dest)
	}
	return nil
}
