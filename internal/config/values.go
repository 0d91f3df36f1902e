package config

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
)

var (
	variable = regexp.MustCompile(`\$?\$\{([A-Za-z_][A-Za-z0-9_]*)(:-[^}]*)?\}`)
	// durationShape gives every number a unit, so that neither "1d5" nor "1 5m" is guessed at.
	durationShape = regexp.MustCompile(`^(?:0|(?:(\d+(?:\.\d+)?) *d *)?((?:(?:\d*\.)?\d+ *(?:ns|[uµμ]s|ms|s|m|h) *)*))$`)
)

// expand replaces ${NAME} and ${NAME:-default}. $${NAME} is the text ${NAME}.
func expand(text string, lookUp func(string) (string, bool)) (string, error) {
	var unset []error
	return variable.ReplaceAllStringFunc(text, func(match string) string {
		if strings.HasPrefix(match, "$$") {
			return match[1:]
		}
		name, fallback, optional := strings.Cut(match[2:len(match)-1], ":-")
		value, set := lookUp(name)
		// An environment file saved on Windows leaves this on every value.
		value = strings.TrimSuffix(value, "\r")
		if value == "" && optional {
			return fallback
		}
		if !set && unset == nil {
			const problem = "the environment variable %s is not set; set it, or write ${%[1]s:-default}"
			unset = append(unset, fmt.Errorf(problem, name))
		}
		return value
	}), errors.Join(unset...)
}

// Literal returns a text so that nothing in it is read as a variable.
func Literal(text string) string { return variable.ReplaceAllString(text, "$$$0") }

// parseDuration reads Go's durations, with days as well.
func parseDuration(text string) (time.Duration, error) {
	wrong := errors.New("must be a length of time with a unit, such as 500ms, 30s, 15m, 2h or 90d")
	match := durationShape.FindStringSubmatch(strings.ToLower(text))
	if match == nil || text == "" {
		return 0, wrong
	}
	days, _ := strconv.ParseFloat(match[1], 64) // the pattern admits only a number or nothing
	hours := days * 24
	d, err := time.ParseDuration(strings.ReplaceAll(match[2], " ", "") + "0s")
	const century = 100 * 366 * 24
	if err != nil || hours+d.Hours() > century {
		return 0, wrong
	}
	return d + time.Duration(math.Round(hours*float64(time.Hour))), nil
}

func parseBool(text string) (bool, error) {
	switch strings.ToLower(text) {
	case "true", "yes", "on", "1":
		return true, nil
	case "false", "no", "off", "0":
		return false, nil
	}
	return false, errors.New("must be true or false")
}

func parseCount(text string) (int64, error) {
	n, err := strconv.ParseInt(strings.ReplaceAll(text, "_", ""), 10, 64)
	if err != nil || n < 0 {
		return 0, errors.New("must be a whole number, 0 or more, without separators")
	}
	return n, nil
}
