package config

import (
	"maps"
	"slices"

	"github.com/google/jsonschema-go/jsonschema"

	"chatgateway/channels"
	"chatgateway/internal/agents"
	"chatgateway/internal/auth"
	"chatgateway/internal/knowledge"
	"chatgateway/internal/operator/notify"
	"chatgateway/internal/operator/sso"
)

// Schema describes a configuration to editors, from the types that the loader fills. It knows keys and the shapes of
// values; what depends on several keys, or on the environment, only the loader checks.
func (l *Loader) Schema() *jsonschema.Schema {
	root := schemaOf(new(defaultFile()))
	maps.Copy(root.Properties, map[string]*jsonschema.Schema{
		"tls":           schemaOf(&tlsKeys{}),
		"oidc":          schemaOf(&sso.Settings{}),
		"hours":         schemaOf(new(writtenHours)),
		"operators":     byID(schemaOf(&operatorKeys{})),
		"knowledge":     byID(schemaOf(new(knowledge.DefaultSettings()))),
		"bridges":       byID(schemaOf(&bridgeKeys{})),
		"subscriptions": byID(schemaOf(&subscriptionKeys{})),
		"agents":        byID(ofKinds(schemaOf(new(agents.DefaultSettings())), l.agentSchemas())),
		"channels":      byID(ofKinds(schemaOf(new(channels.DefaultPolicy())), l.channelSchemas())),
		"notify":        byID(ofKinds(schemaOf(new(notify.DefaultTarget())), notifySchemas())),
	})
	root.Schema, root.Title = "http://json-schema.org/draft-07/schema#", "Chat Gateway's configuration"
	root.Required, root.Definitions = []string{"channels"}, scalarSchemas()
	return root
}

func (l *Loader) agentSchemas() map[string]*jsonschema.Schema {
	schemas := map[string]*jsonschema.Schema{kindPull: schemaOf(&pullKeys{})}
	for name, kind := range l.Agents {
		settings, _ := kind.start()
		schemas[name] = schemaOf(settings)
	}
	return schemas
}

func (l *Loader) channelSchemas() map[string]*jsonschema.Schema {
	schemas := map[string]*jsonschema.Schema{}
	for name, kind := range l.Channels {
		settings, _ := kind.start()
		schemas[name] = schemaOf(settings)
	}
	return schemas
}

func notifySchemas() map[string]*jsonschema.Schema {
	schemas := map[string]*jsonschema.Schema{}
	for _, name := range notify.Kinds() {
		schemas[name] = schemaOf(&struct{}{})
	}
	schemas[notify.Webhook], schemas[notify.Ntfy] = schemaOf(&signedTargetKeys{}), schemaOf(&ntfyKeys{})
	return schemas
}

func byID(entry *jsonschema.Schema) *jsonschema.Schema {
	return &jsonschema.Schema{
		Types: []string{"object", "null"}, AdditionalProperties: entry,
		PropertyNames: &jsonschema.Schema{Pattern: auth.IDPattern},
	}
}

// ofKinds has a section take, beside its common keys, those of the kind that it names.
func ofKinds(common *jsonschema.Schema, kinds map[string]*jsonschema.Schema) *jsonschema.Schema {
	common.Properties["kind"] = orVariable(oneOf(sortedKeys(kinds)))
	common.Required, common.AdditionalProperties = append(common.Required, "kind"), nil
	for _, name := range sortedKeys(kinds) {
		own := kinds[name]
		keys := slices.Concat(sortedKeys(common.Properties), sortedKeys(own.Properties))
		slices.Sort(keys)
		own.AdditionalProperties, own.PropertyNames = nil, oneOf(slices.Compact(keys))
		isKind := &jsonschema.Schema{
			Properties: map[string]*jsonschema.Schema{"kind": oneOf([]string{name})}, Required: []string{"kind"},
		}
		common.AllOf = append(common.AllOf, &jsonschema.Schema{If: isKind, Then: own})
	}
	return common
}
