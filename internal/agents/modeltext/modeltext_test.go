package modeltext_test

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"chatgateway/internal/agents/modeltext"
	"chatgateway/internal/testkit/agentstest"
)

func expect(t *testing.T, text string, want modeltext.Reading) {
	t.Helper()
	if got := modeltext.Read(text); !reflect.DeepEqual(got, want) {
		t.Errorf("%q\n got %+v\nwant %+v", text, got, want)
	}
}

func TestEachFamilysCallIsTakenOut(t *testing.T) {
	calls := []modeltext.Call{{Tool: modeltext.RequestPerson, Reason: agentstest.Reason}}
	for family, call := range agentstest.WrittenCalls() {
		t.Run(family, func(t *testing.T) {
			expect(t, call, modeltext.Reading{Calls: calls})
			expect(t, "One moment.\n\n"+call, modeltext.Reading{Answer: "One moment.", Calls: calls})
			expect(t, "<think>Hm.</think>See `a`.\n"+call+"\n", modeltext.Reading{Answer: "See `a`.", Calls: calls})

			silence := strings.NewReplacer("request", "stay", "person", "silent").Replace(call)
			expect(t, silence, modeltext.Reading{Calls: []modeltext.Call{{Tool: modeltext.StaySilent}}})
		})
	}
}

func TestACallThatIsCutOffLeaksNoArgument(t *testing.T) {
	for family, call := range agentstest.WrittenCalls() {
		for end := strings.Index(call, "fraud") + len("fraud"); end <= len(call); end++ {
			if !strings.Contains(call[:end], modeltext.RequestPerson) {
				continue
			}
			got := modeltext.Read("One moment.\n" + call[:end])
			if len(got.Calls) != 1 || got.Calls[0].Tool != modeltext.RequestPerson || got.Answer != "One moment." {
				t.Errorf("%s: %q became %+v", family, call[:end], got)
			}
		}
	}
}

func TestCallsAmongWords(t *testing.T) {
	const call = `{"name": "request_person", "arguments": {"reason": "fraud"}}`
	for text, answer := range map[string]string{
		"One moment. " + call:                                                 "One moment.",
		"I will get someone: " + call:                                         "I will get someone:",
		"One moment.<tool_call>" + call + "</tool_call>":                      "One moment.",
		"One moment <tool_call> " + call + " </tool_call>":                    "One moment",
		"One moment. `" + call + "`":                                          "One moment.",
		"One moment.\n**Tool call:**\n" + call:                                "One moment.",
		"Sorry.\n" + call + "\nSomeone will come.":                            "Sorry.\n\nSomeone will come.",
		"Sorry.\n```json\n" + call + "\n```\nSomeone will come.":              "Sorry.\n\nSomeone will come.",
		"<tool_call>" + call + "</tool_call>Someone will come.":               "Someone will come.",
		`Sorry. request_person(reason="fraud") Someone will come.`:            "Sorry.\n\nSomeone will come.",
		"Sorry:\n\n    " + call:                                               "Sorry",
		"Sorry.\n```python\n# Hand over\nrequest_person(reason='fraud')\n```": "Sorry.",
		"Sorry.\n```yaml\ntool: request_person\nreason: fraud\n```":           "Sorry.",
		call + "; " + call:                                                    "",
		call + "</tool_call>":                                                 "",
		call + "\n<tool_response>ok</tool_response>":                          "",
		`Yours is {"plan": "pro"}. ` + call:                                   `Yours is {"plan": "pro"}.`,
		"```sh\nls\n```\n" + call:                                             "```sh\nls\n```",
		"[request_person]\nreason: fraud":                                     "",
		"<think>x</think><answer>Wait." + call + "</answer>":                  "Wait.",
	} {
		calls := []modeltext.Call{{Tool: modeltext.RequestPerson, Reason: "fraud"}}
		expect(t, text, modeltext.Reading{Answer: answer, Calls: calls})
	}
	for _, text := range []string{"stay_silent", "[stay_silent]", "`stay_silent`", "**stay_silent**", "stay_silent()",
		"<stay_silent/>", "(calls stay_silent)", "[[stay_silent]]", `{"name":"stay_silent"}`} {
		expect(t, text, modeltext.Reading{Calls: []modeltext.Call{{Tool: modeltext.StaySilent}}})
	}
}

func TestACallInOtherLettersOrInASentence(t *testing.T) {
	request := []modeltext.Call{{Tool: modeltext.RequestPerson}}
	for text, answer := range map[string]string{
		"Sorry. REQUEST_PERSON()":                                      "Sorry.",
		"Sorry. RequestPerson()":                                       "Sorry.",
		"Sorry. I will call request_person now. Please wait.":          "Sorry. Please wait.",
		"Sorry.\n\nI'll use the `request_person` tool, as it's fraud.": "Sorry.",
		"Sorry. I can't refund it, so I will call request_person.":     "Sorry.",
		"Sorry. I'll call request_person as I am not allowed to.":      "Sorry.",
		"Sorry. I will not stay_silent, I will call request_person.":   "Sorry.",
		"抱歉。我不能退款，我将调用request_person。":                                 "抱歉。",
		"Sorry. I'll use the `REQUEST_PERSON` tool.":                   "Sorry.",
		"Sorry. Calling request_person now.":                           "Sorry.",
		"Sorry. We need to call request_person.":                       "Sorry.",
		"Sorry.\n```\nREQUEST_PERSON()\n```":                           "Sorry.",
		"Sorry. functions.RequestPerson()":                             "Sorry.",
		"Let me invoke Request_Person":                                 "",
		"Das tut mir leid. Ich rufe jetzt request_person auf.":         "Das tut mir leid.",
		"抱歉。我将调用request_person工具。请稍候。":                                 "抱歉。请稍候。",
	} {
		expect(t, text, modeltext.Reading{Answer: answer, Calls: request})
	}
	expect(t, "I should stay_silent here.", modeltext.Reading{Calls: []modeltext.Call{{Tool: modeltext.StaySilent}}})
	expect(t, "I won't call request_person. On Monday.", modeltext.Reading{Answer: "On Monday."})
	expect(t, "Set `REQUEST_PERSON` to 1.", modeltext.Reading{Answer: "Set `REQUEST_PERSON` to 1."})
}

func TestAnAnswerKeepsNamesThatAreLikeOurTools(t *testing.T) {
	for _, text := range []string{
		"I think the field requestPerson in your JSON is null.",
		"Call api.requestPerson(id) to load the user.",
		"Call requestPerson(id) to load the user.",
		"Set STAY_SILENT=1 in your environment.",
		"I suggest setting staySilent to true.",
		"See https://example.com/docs/RequestPerson for details.",
		"I use https://example.com/request_person for that.",
		"The RequestPerson class holds the name.",
		"I would use `request_person` in your agent.",
		"Mail requestperson@example.com, and I will call you.",
		"Add this:\n```yaml\nstaySilent: true\n```",
	} {
		expect(t, text, modeltext.Reading{Answer: text})
	}
}

func TestArguments(t *testing.T) {
	for written, want := range map[string][2]string{
		`{"message": "Un instant, s\u2019il \"vous\" plaît.", "reason": "a\nb"}`: {"a\nb",
			`Un instant, s’il "vous" plaît.`},
		`(reason='it\'s "odd"', message='Wait.')`: {`it's "odd"`, "Wait."},
		`{"reason": "their message: 'pay me', no stay_silent"}`: {
			"their message: 'pay me', no stay_silent",
		},
		`{"reason": "a", "message": "Please wa`:                                           {"a"},
		`{"reason": "a", "message": "Say "hi" now"}`:                                      {"a"},
		"<parameter=reason>\na < b\n</parameter><parameter=message>\nWait.\n</parameter>": {"a < b", "Wait."},
		"<parameter=reason>a<parameter=message>Please wa":                                 {"a"},
		`{reason:<|"|>a, b<|"|>,message:<|"|>Wait.<|"|>}`:                                 {"a, b", "Wait."},
		`<|message|>{"reason":"a"}<|call|>`:                                               {"a"},
	} {
		calls := []modeltext.Call{{Tool: modeltext.RequestPerson, Reason: want[0], Message: want[1]}}
		expect(t, "<tool_call>request_person"+written, modeltext.Reading{Calls: calls})
	}
}

func TestAParsedCallMayKeepPartOfItsFrameInItsName(t *testing.T) {
	for name, want := range map[string]string{
		"functions.request_person":            modeltext.RequestPerson,
		"request_person<|channel|>commentary": modeltext.RequestPerson,
		"request_personal_data":               "request_personal_data",
	} {
		if got := modeltext.NewCall(name, "{}").Tool; got != want {
			t.Errorf("%q became %q", name, got)
		}
	}
}

func TestCallsOfOtherTools(t *testing.T) {
	for _, text := range []string{
		`<tool_call>{"name": "search", "arguments": {}}</tool_call>`,
		`Let me look.<tool_call>{"name": "request_pe`,
		`[TOOL_CALLS]search[ARGS]{"q": "a"}`,
		`<|python_tag|>brave_search.call(query="a")`,
		`{"name": "get_order", "parameters": {"id": 7}}`,
		`Let me look. {"name": "get_order", "arguments": {"id": 7}}`,
		"```json\n" + `{"name": "get_order", "arguments": {"id": 7}}` + "\n```",
		"Let me look.\n```tool_code\nprint(get_order(id=7))\n```",
		`[get_order(id=7)]`,
		`{"name": "get_order", "parameters": {"id": 7}}; {"name": "get_user", "parameters": {"id": 1}}`,
		`{"name": "get_order", "arguments": {"id": 7}}` + "\n" + `{"name": "get_user", "arguments": {}}`,
		`{"name": "get_order", "parameters": {"id": 7}}<|eom_id|>`,
		`{"arguments": {"id": 7}, "name": "get_order"}`,
		`{"name": "HTTP_Request", "arguments": {"id": 7}}`,
		`Order 7? {"name": "get_order", "arguments": {"id": 7}}`,
		`{"reason": "fraud", "message": "Wait."}`,
		`Sorry. {"name": "request_pe`,
		`Sorry.<tool_c`,
		`{"action": "get_order", "action_input": "7"}`,
		`Calling get_order with input: {"id":7}`,
		"7\n</parameter>\n</function>\n</tool_call>",
		`<|channel|>analysis<|message|>Hm.<|end|><|start|>assistant<|channel|>analysis to=python code<|message|>1+1`,
	} {
		if got := modeltext.Read(text); !reflect.DeepEqual(got.Calls, []modeltext.Call{{}}) {
			t.Errorf("%q became %+v", text, got)
		}
	}
}

func TestEachFamilysReasoningIsTakenOut(t *testing.T) {
	for family, text := range agentstest.Reasonings() {
		t.Run(family, func(t *testing.T) {
			expect(t, text, modeltext.Reading{Answer: agentstest.Answer})
			for _, thought := range []string{"a ` b", "```go\nx", `<tool_call>{"name": "stay_silent"}</tool_call> No.`} {
				odd := strings.Replace(text, agentstest.Thought, agentstest.Thought+thought, 1)
				expect(t, odd, modeltext.Reading{Answer: agentstest.Answer})
			}
			if cut := strings.Index(text, agentstest.Thought); cut > 0 {
				expect(t, text[:cut+len(agentstest.Thought)], modeltext.Reading{Unfinished: true})
			}
		})
	}
}

func TestReasoningBesideCode(t *testing.T) {
	for text, answer := range map[string]string{
		"<think>Open ``` here</think>Run:\n```\n<think>\n```":          "Run:\n```\n<think>\n```",
		"<think>They ask about `</think>`. Hm.</think>A tag.":          "A tag.",
		"Try `a`.<think>Hm.</think> Or `b`.<think>Hm.</think>":         "Try `a`. Or `b`.",
		"Well <think> they lie </think> Hello":                         "Hello",
		"Hi\n<tool_call>\n</tool_call>":                                "Hi",
		"Hi<|im_end|>\n<|im_start|>user\nThanks":                       "Hi",
		"<|channel>thought\n<channel|>Hi<turn|>":                       "Hi",
		"<|START_RESPONSE|>On <co>Monday</co: 0:[1]>.<|END_RESPONSE|>": "On Monday.",
	} {
		expect(t, text, modeltext.Reading{Answer: answer})
	}
}

func TestATagOfReasoningMayHaveAttributes(t *testing.T) {
	for _, name := range []string{"think", "thinking", "analysis", "Reflection", "inner_monologue"} {
		for _, more := range []string{` type="x"`, ` step=1 lang='en' `, ` href="a/b"`} {
			expect(t, "<"+name+more+">They lie.</"+name+">Hello", modeltext.Reading{Answer: "Hello"})
		}
	}
}

func TestTurnsThatAModelMadeUpAreDropped(t *testing.T) {
	for _, more := range []string{
		"</s>", "<|eom_id|>More", "</s>[INST] Thanks [/INST] Welcome", "<|im_start|>user\nThanks",
		"<|im_end|>\n<|im_start|>user\nThanks<|im_end|>\n<|im_start|>assistant\nstay_silent()",
	} {
		expect(t, "On Monday."+more, modeltext.Reading{Answer: "On Monday."})
	}
}

func TestWordsThatOnlyLookLikeMarkupStay(t *testing.T) {
	for _, text := range []string{
		`Wrap it in "<think>" and "</think>" tags.`,
		"It puts reasoning in <think></think> tags. Strip them.",
		"Our SDK has a **<thinking>** block.",
		"模型会输出<think>标签，然后回答。",
		"Run: report analysis to=2024 from=2023",
		"Use functools[0] here.",
		`Add an <analysis type="full"> element.`,
		"Write this:\n<analysis type=\"full\"/>",
		"It was <s>40</s>",
	} {
		expect(t, text, modeltext.Reading{Answer: text})
	}
}

func TestACallMayEndUnclosedReasoning(t *testing.T) {
	const call = `<tool_call>{"name": "request_person"}</tool_call>`
	calls := []modeltext.Call{{Tool: modeltext.RequestPerson}}
	expect(t, "<think>Hm."+call, modeltext.Reading{Calls: calls, Unfinished: true})
	expect(t, "<think>Maybe "+call+". Or rather", modeltext.Reading{Unfinished: true})
	for _, family := range []string{"gpt-oss", "gpt-oss, recipient first", "gpt-oss without tokens"} {
		calls[0].Reason = agentstest.Reason
		text := "<|channel|>analysis<|message|>Not stay_silent.<|end|>" + agentstest.WrittenCalls()[family]
		expect(t, text, modeltext.Reading{Calls: calls, Unfinished: true})
	}
}

func TestHonestAnswersStayWhole(t *testing.T) {
	for _, text := range agentstest.HonestAnswers() {
		expect(t, text, modeltext.Reading{Answer: text})
	}
}

// The rate must not fall from the short text to the long one.
func BenchmarkCostlyShapes(b *testing.B) {
	for _, piece := range []string{
		"`", "`a` ", "```a\n`b`", "<think>```</think>", "</think>", `{"a":`, `{"a":1}`, "[", "<a>", "[a(b=",
		"<tool_call>", "request_person(", "reason>", "`request_person()`\n", "a.",
	} {
		for _, size := range []int{500, 8000} {
			text := strings.Repeat(piece, size/len(piece))
			b.Run(fmt.Sprintf("%q/%d", piece, size), func(b *testing.B) {
				b.SetBytes(int64(len(text)))
				for b.Loop() {
					modeltext.Read(text)
				}
			})
		}
	}
}

func FuzzOnlyTheAnswerIsLeft(f *testing.F) {
	for _, text := range agentstest.WrittenCalls() {
		f.Add(text)
	}
	for _, text := range agentstest.Reasonings() {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		const private = "\x01"
		text = strings.ReplaceAll(text, private, "")
		got := modeltext.Read("<think>" + private + "</think>" + text)
		if strings.Contains(got.Answer, private) || got.Unfinished && got.Answer != "" {
			t.Fatalf("the party would read %q", got.Answer)
		}
	})
}
