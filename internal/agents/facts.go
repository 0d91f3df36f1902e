package agents

import (
	"encoding/json"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"chatgateway/internal/lib/payload"
)

// MetadataFact names the fact that holds the conversation's metadata, as a JSON object.
const MetadataFact = "metadata"

// AttributesFact names the fact that holds the attributes of a verified party's contact, as a JSON object.
const AttributesFact = "contact_attributes"

// AdviceFact names the fact that says how to write for a channel that carries little.
const AdviceFact = "channel_advice"

// maxMetadataBytes has room for all that a signed identity can hold.
const maxMetadataBytes = 4096

// Facts describe a conversation in flat strings, which every flow builder can take as variables.
type Facts map[string]string

// Facts returns what an agent without the whole turn should know of it.
func (t Turn) Facts() Facts {
	c := t.Conversation
	facts := Facts{
		"channel":        c.Channel,
		"channel_kind":   c.Kind,
		"title":          shortLine(c.Title),
		"url":            c.URL,
		"party_id":       shortLine(c.Party.ID),
		"party_name":     shortLine(c.Party.Name),
		"party_verified": strconv.FormatBool(c.Party.Verified),
		"handoff":        c.Handoff.State,
	}
	if c.Carries != nil {
		facts[AdviceFact] = c.Carries.Advice
	}
	if t.Rehearsal {
		facts["rehearsal"] = "true"
	}
	metadata, _ := payload.JSON(string(c.Metadata))
	if email := metadata.Get("email").Str; email != "" && c.Party.Verified {
		facts["party_email"] = shortLine(email)
	}
	if fields := fieldsThatFit(metadata, maxMetadataBytes); len(fields) > 0 {
		facts[MetadataFact] = "{" + strings.Join(fields, ",") + "}"
	}
	if t.Contact != nil && len(t.Contact.Attributes) > 0 {
		encoded, _ := json.Marshal(t.Contact.Attributes) // they were read from JSON
		facts[AttributesFact] = "{" + strings.Join(fieldsThatFit(gjson.ParseBytes(encoded), maxMetadataBytes), ",") + "}"
	}
	return facts
}

// fieldsThatFit returns an object's fields as JSON. One too large for the room left is passed over.
func fieldsThatFit(object gjson.Result, room int) (fields []string) {
	if !object.IsObject() {
		return nil
	}
	for key, value := range object.ForEach {
		if size := len(key.Raw) + len(value.Raw) + len(":,"); size <= room {
			room -= size
			fields = append(fields, key.Raw+":"+value.Raw)
		}
	}
	return fields
}
