package channels

import (
	"fmt"
	"io"
)

// Secret is a setting that prints, logs and marshals as a mask.
// In a configuration file it may be written as file:PATH.
type Secret string

const mask = "[secret]"

// Format writes the mask for every verb.
func (Secret) Format(f fmt.State, _ rune) { _, _ = io.WriteString(f, mask) }

// MarshalText returns the mask.
func (Secret) MarshalText() ([]byte, error) { return []byte(mask), nil }

// Reveal returns secrets as plain strings.
func Reveal(secrets []Secret) []string {
	plain := make([]string, len(secrets))
	for i, s := range secrets {
		plain[i] = string(s)
	}
	return plain
}

// SettingError is a constructor's complaint about one setting, which lets
// `gateway check` name its line. Join several with [errors.Join].
type SettingError struct {
	// Key is the setting's name, with dots between levels.
	Key string
	// Problem names the cause and the cure.
	Problem string
}

func (e *SettingError) Error() string { return e.Key + ": " + e.Problem }
