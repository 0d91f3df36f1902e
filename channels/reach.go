package channels

// Consent is what a party's message says of being written to.
type Consent string

// The consents. To a party who has not opted out, OptIn means nothing, and its message is an ordinary one.
const (
	OptOut Consent = "opt_out"
	OptIn  Consent = "opt_in"
)

// Carries tells an agent what a narrow channel can carry.
type Carries struct {
	// Markup is "none", or "basic" for emphasis, code, quotes and lists.
	Markup string `json:"markup"`
	// Buttons says that choices can be pressed. Otherwise they are a numbered list.
	Buttons bool `json:"buttons"`
	// BilledChars is how many characters are paid for at a time.
	BilledChars int `json:"billed_chars"`
	// Advice says the same in words, for a model's prompt.
	Advice string `json:"advice"`
}
