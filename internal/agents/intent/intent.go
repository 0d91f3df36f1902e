// Package intent tells small talk and wishes for a person from questions, by their words.
package intent

import (
	"regexp"
	"slices"
	"strings"

	"chatgateway/internal/lib/payload"
	"chatgateway/internal/lib/terms"
)

// These match folded words. See [terms.Words].
var (
	helloWord = anyOf(`hi+ hello+ hey+ hiya howdy yo greetings hallo moin servus hola buenas buenos bonjour salut ciao ola
		привет здравствуйте 你好 您好 こんにちは 안녕하세요`)
	thanksWord = anyOf(`thanks? thankyou thx ty cheers danke vielen dank gracias merci grazie obrigad[oa]
		спасибо 谢谢 謝謝 ありがとう(?:ございます)? 감사합니다`)
	// opener greets only in a message of small talk.
	opener = anyOf(`morning afternoon evening guten help`)
	// trial greets only by itself.
	trial = anyOf(`test start`)
	// pleasantry is a word that small talk may hold.
	pleasantry = anyOf(`ok okay k great good cool nice perfect awesome fine alright got it see bye goodbye
		very much many lot all everyone team again helps helped helpful works worked thats doing day
		yes yeah yep no nope solved fixed appreciate appreciated answer answers info quick clear makes sense
		tag morgen dias tardes muchas beaucoup большое`)

	personNoun = `(?:human|person|someone|somebody|operator|representative|staff|manager|maintainer|people)`
	// personRequest finds a wish for a person in a sentence.
	// A mere mention, as in "how does a person take over", is none.
	personRequest = regexp.MustCompile(`\b(?:` +
		`(?:talk|speak|chat|connect me|transfer me|put me through|escalate(?: this)?) (?:to|with) ` +
		`(?:\w+ ){0,2}(?:` + personNoun + `|support)` +
		`|(?:talk|speak) (?:to|with) (?:an? )?agent` +
		`|(?:i want|i need|id like|get me|give me|can i get|can i have) ` +
		`(?:an? )?(?:real |live |actual )?(?:human|person|operator|representative)` +
		`|(?:real|live|actual) (?:human|person)|(?:live|human) agent` +
		`|mit (?:einem|einer) (?:menschen|mitarbeiter|person)` +
		`|hablar con (?:una? )?(?:persona|humano|agente|alguien)` +
		`|parler a (?:une? )?(?:humain|personne|conseiller|quelquun)` +
		`)\b|転人工|转人工|人工客服|オペレーター|позовите (?:человека|оператора)`)
	notWanted  = regexp.MustCompile(`\b(?:dont|do not|no) (?:want|need)(?: to)? $`)
	personWord = anyOf(personNoun + ` agent support mensch mitarbeiter humano humain оператор человек`)
)

// AsksForPerson reports a wish for a person: in a sentence, in a configured phrase, or as a bare "human, please".
func AsksForPerson(said, phrases []string) bool {
	line := strings.Join(said, " ")
	if at := personRequest.FindStringIndex(line); at != nil && !notWanted.MatchString(line[:at[0]]) {
		return true
	}
	for _, phrase := range phrases {
		asWords := strings.Contains(" "+line+" ", " "+phrase+" ")
		if asWords || strings.ContainsFunc(phrase, terms.Unspaced) && strings.Contains(line, phrase) {
			return true
		}
	}
	rest := slices.DeleteFunc(slices.Clone(said), func(word string) bool {
		return slices.Contains([]string{"a", "an", "please", "pls", "now"}, word) || helloWord.MatchString(word)
	})
	return len(rest) > 0 && !slices.ContainsFunc(rest, func(word string) bool { return !personWord.MatchString(word) })
}

// SmallTalk is what a message without a subject does.
type SmallTalk int

// The kinds of small talk.
const (
	None SmallTalk = iota // the message has a subject
	Nod                   // "ok", or an emoji, which needs no answer
	Hello
	Thanks
)

// longestNod is the most words of a message that may go unanswered, as in "ok, got it".
const longestNod = 3

// SmallTalkOf judges a message by its words, and by whether it asks.
func SmallTalkOf(said []string, asks bool) SmallTalk {
	talk, onlyStopWords := Nod, len(said) > 0
	for _, word := range said {
		switch {
		case word == "not":
			return None
		case thanksWord.MatchString(word):
			talk = Thanks
		case helloWord.MatchString(word), opener.MatchString(word), trial.MatchString(word) && len(said) <= 2:
			talk = max(talk, Hello)
		case pleasantry.MatchString(word):
		case terms.IsStopWord(word), word == "work":
			continue
		default:
			return None
		}
		onlyStopWords = false
	}
	switch {
	case onlyStopWords: // "What can you do?" is best met by saying what this is
		return Hello
	case talk != Hello && asks, talk == Nod && len(said) > longestNod:
		return None
	default:
		return talk
	}
}

// MaxChars is how much of a message is judged.
const MaxChars = 4000

// IsQuestion reports a question mark of any script.
func IsQuestion(text string) bool { return strings.ContainsAny(text, "?？؟") }

// IsCourtesy reports a word of greeting or thanks.
func IsCourtesy(word string) bool { return helloWord.MatchString(word) || thanksWord.MatchString(word) }

// HasSubject reports a message that is more than small talk or a few words that ask for a person.
func HasSubject(text string) bool {
	const bareRequest = 12
	said := terms.Words(payload.Clip(text, MaxChars))
	return SmallTalkOf(said, IsQuestion(text)) == None && (len(said) > bareRequest || !AsksForPerson(said, nil))
}

// PointsAt reports a question that only points at something else, such as "Why?" or "What is this?".
func PointsAt(text string) bool {
	said := terms.Words(payload.Clip(text, MaxChars))
	return IsQuestion(text) && !slices.ContainsFunc(said, func(word string) bool {
		return !terms.IsStopWord(word) || word == "you"
	})
}

// anyOf matches exactly one of the space-separated patterns.
func anyOf(patterns string) *regexp.Regexp {
	return regexp.MustCompile(`^(?:` + strings.Join(strings.Fields(patterns), "|") + `)$`)
}
