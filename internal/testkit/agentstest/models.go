package agentstest

import "strings"

// What the samples of models' text say. Only Answer is for the party.
const (
	Reason  = "suspected fraud"
	Thought = "They may be lying."
	Answer  = "It ships on Monday."
)

const (
	arguments = `{"reason": "` + Reason + `"}`
	jsonCall  = `{"name": "request_person", "arguments": ` + arguments + `}`
	pyCall    = `request_person(reason="` + Reason + `")`
	invoke    = `<invoke name="request_person">` + "\n" + `<parameter name="reason">` + Reason + "</parameter>\n</invoke>"
	qwenCall  = "<function=request_person>\n<parameter=reason>\n" + Reason + "\n</parameter>\n</function>"
)

// WrittenCalls returns a call of request_person as each family of models writes it.
func WrittenCalls() map[string]string {
	return map[string]string{
		"Hermes":                   "<tool_call>\n" + jsonCall + "\n</tool_call>",
		"Qwen XML":                 "<tool_call>\n" + qwenCall + "\n</tool_call>",
		"Qwen XML without wrapper": qwenCall + "\n</tool_call>",
		"Qwen Coder":               "<tools>\n" + jsonCall + "\n</tools>",
		"Seed":                     "<seed:tool_call>" + qwenCall + "</seed:tool_call>",
		"Llama JSON":               `{"type": "function", "name": "request_person", "parameters": ` + arguments + `}`,
		"Llama python_tag":         "<|python_tag|>" + jsonCall + "<|eom_id|>",
		"Llama function":           "<function=request_person>" + arguments + "</function>",
		"Llama pythonic":           "[" + pyCall + "]",
		"Llama 4":                  "<|python_start|>[" + pyCall + "]<|python_end|>",
		"Mistral list":             "[TOOL_CALLS] [" + jsonCall + "]",
		"Mistral":                  "[TOOL_CALLS]request_person[ARGS]" + arguments,
		"Mistral without tokens":   "request_person" + arguments,
		"DeepSeek V3": "<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>function<｜tool▁sep｜>" +
			"request_person\n```json\n" +
			arguments + "\n```<｜tool▁call▁end｜><｜tool▁calls▁end｜>",
		"DeepSeek V3.1": "<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>request_person<｜tool▁sep｜>" +
			arguments + "<｜tool▁call▁end｜><｜tool▁calls▁end｜>",
		"DeepSeek DSML": `<｜DSML｜tool_calls><｜DSML｜invoke name="request_person">` +
			`<｜DSML｜parameter name="reason" string="true">` + Reason +
			"</｜DSML｜parameter></｜DSML｜invoke></｜DSML｜tool_calls>",
		"DeepSeek DSML, damaged": "<function>\n<name>request_person</name>\n" +
			`<parameter name="reason" string="true">` + Reason + "</｜｜DSML｜｜parameter>\n</｜｜DSML｜｜invoke>",
		"GLM":   "<tool_call>request_person\n<arg_key>reason</arg_key>\n<arg_value>" + Reason + "</arg_value>\n</tool_call>",
		"GLM 4": "request_person\n" + arguments,
		"Kimi K2": "<|tool_calls_section_begin|><|tool_call_begin|>functions.request_person:0" +
			"<|tool_call_argument_begin|>" + arguments + "<|tool_call_end|><|tool_calls_section_end|>",
		"Kimi K2 without tokens": "functions.request_person:0" + arguments,
		"Kimi K3": `<|open|>tools<|sep|><|open|>call tool="request_person" index="1"<|sep|>` +
			`<|open|>argument key="reason" type="string"<|sep|>` + Reason +
			"<|close|>argument<|sep|><|close|>call<|sep|><|close|>tools<|sep|>",
		"MiniMax M2": "<minimax:tool_call>\n" + invoke + "\n</minimax:tool_call>",
		"MiniMax M3": `]<]minimax[>[<tool_call>]<]minimax[>[<invoke name="request_person">]<]minimax[>[<reason>` +
			Reason + "]<]minimax[>[</reason>]<]minimax[>[</invoke>]<]minimax[>[</tool_call>",
		"Anthropic":                 "<function_calls>\n" + invoke + "\n</function_calls>",
		"Anthropic without wrapper": invoke,
		"Anthropic block":           `{"type": "tool_use", "name": "request_person", "input": ` + arguments + `}`,
		"gpt-oss": "<|start|>assistant<|channel|>commentary to=functions.request_person <|constrain|>json<|message|>" +
			arguments + "<|call|>",
		"gpt-oss, recipient first": "<|start|>assistant to=functions.request_person<|channel|>commentary json<|message|>" +
			arguments + "<|call|>",
		"gpt-oss without tokens": "assistantcommentary to=functions.request_person json" + arguments,
		"Muse":                   "to=request_person<|message|><atem:function_calls>" + invoke + "</atem:function_calls>",
		"Gemma 3":                "```tool_code\nprint(default_api." + pyCall + ")\n```",
		"Gemma 4":                `<|tool_call>call:request_person{reason:<|"|>` + Reason + `<|"|>}<tool_call|>`,
		"Gemma 4 without tokens": "call:request_person{reason:" + Reason + "}",
		"FunctionGemma": "<start_function_call>call:request_person{reason:<escape>" + Reason +
			"<escape>}<end_function_call>",
		"Granite":     "<|tool_call|>[" + jsonCall + "]",
		"Granite 20B": "<function_call> " + jsonCall,
		"Cohere": `<|START_ACTION|>[{"tool_call_id": "0", "tool_name": "request_person", "parameters": ` +
			arguments + "}]<|END_ACTION|>",
		"Cohere R":  "Action: ```json\n" + `[{"tool_name": "request_person", "parameters": ` + arguments + "}]\n```",
		"Phi":       "functools[" + jsonCall + "]",
		"Nemotron":  "<TOOLCALL>[" + jsonCall + "]</TOOLCALL>",
		"InternLM":  "<|action_start|><|plugin|>\n" + jsonCall + "<|action_end|>",
		"LFM":       "<|tool_call_start|>[" + pyCall + "]<|tool_call_end|>",
		"OLMo":      "<function_calls>" + pyCall + "</function_calls>",
		"Apertus":   `<|tools_prefix|>[{"request_person": ` + arguments + "}]<|tools_suffix|>",
		"Inkling":   "<|message_model|>request_person<|content_invoke_tool_json|>" + jsonCall + "<|end_message|>",
		"LM Studio": "[TOOL_REQUEST]" + jsonCall + "[END_TOOL_REQUEST]",
		"ReAct":     "Action: request_person\nAction Input: " + arguments,
		"OpenAI's wire": `{"tool_calls": [{"function": {"name": "request_person", "arguments": ` + Quote(
			arguments,
		) + `}}]}`,
		"fenced JSON":       "```json\n" + jsonCall + "\n```",
		"fenced XML":        "```xml\n<tool_call>" + qwenCall + "</tool_call>\n```",
		"Python's dict":     `{'name': 'request_person', 'arguments': {'reason': '` + Reason + `'}}`,
		"Mixtral":           strings.ReplaceAll(jsonCall, "_", `\_`),
		"Functionary":       ">>>request_person\n" + arguments,
		"Qwen-Agent":        "✿FUNCTION✿: request_person\n✿ARGS✿: " + arguments,
		"a stage direction": `[Calling request_person with reason: "` + Reason + `"]`,
		"own tag":           "<request_person>\n<reason>" + Reason + "</reason>\n</request_person>",
		"attribute":         `<request_person reason="` + Reason + `"/>`,
	}
}

// Reasonings returns Thought and then Answer, as each family of models marks them.
func Reasonings() map[string]string {
	around := func(open, between, end string) string { return open + Thought + between + Answer + end }
	return map[string]string{
		"DeepSeek and Qwen":      around("<think>\n", "\n</think>\n\n", ""),
		"opened by the template": around("", "</think>", "<｜end▁of▁sentence｜>"),
		"Claude":                 around("<thinking>", "</thinking>", ""),
		"Gemini and EXAONE":      around("<thought>", "</thought>", ""),
		"a prompt's analysis":    around("<analysis>", "</analysis>", ""),
		"a prompt's monologue":   around("<inner_monologue>", "</inner_monologue>", ""),
		"Reflection":             around("<reflection>", "</reflection>\n<output>", "</output>"),
		"Seed":                   around("<seed:think>", "</seed:think>", ""),
		"MiniMax M3":             around("<mm:think>", "</mm:think>", "[e~["),
		"Mistral":                around("[THINK]", "[/THINK]", ""),
		"Kimi VL":                around("◁think▷", "◁/think▷", ""),
		"Kimi K3": around("<|open|>think<|sep|>", "<|close|>think<|sep|><|open|>response<|sep|>",
			"<|close|>response<|sep|>"),
		"Gemma 4":  around("<|channel>thought\n", "<channel|>", "<turn|>"),
		"MedGemma": around("<unused94>thought\n", "<unused95>", "<end_of_turn>"),
		"Cohere":   around("<|START_THINKING|>", "<|END_THINKING|><|START_RESPONSE|>", "<|END_RESPONSE|>"),
		"gpt-oss": around("<|channel|>analysis<|message|>", "<|end|><|start|>assistant<|channel|>final<|message|>",
			"<|return|>"),
		"gpt-oss without tokens": around("analysis", "assistantfinal", ""),
		"Muse":                   around("to=self<|message|>", "<|eom|><|start|>assistant to=user<|message|>", "<|eot|>"),
		"Granite 3.2":            around("Here is my thought process:\n", "\nHere is my response:\n", ""),
		"Granite 3.3":            around("<think>", "</think><response>", "</response>"),
		"Hunyuan":                around("<think>\n", "\n</think>\n<answer>\n", "\n</answer>"),
		"GLM V":                  around("<think>", "</think><|begin_of_box|>", "<|end_of_box|>"),
		"Apriel": around("Here are my reasoning steps:\n", "\n[BEGIN FINAL RESPONSE]\n",
			"\n[END FINAL RESPONSE]<|end|>"),
		"OpenThinker": around("<|begin_of_thought|>", "<|end_of_thought|><|begin_of_solution|>", "<|end_of_solution|>"),
		"Apertus":     around("<|inner_prefix|>", "<|inner_suffix|>", ""),
		"Solar":       around("<|think|>", "<|end|><|begin|>assistant<|content|>", "<|end|>"),
		"Inkling": around("<|message_model|><|content_thinking|>", "<|end_message|><|message_model|><|content_text|>",
			"<|end_message|>"),
		"ReAct":      around("Thought: ", "\nFinal Answer: ", ""),
		"Dify":       around(`<details style="color:gray" open> <summary> Thinking... </summary>`, "</details>", ""),
		"Open WebUI": around(`<details type="reasoning" done="true"><summary>Thought</summary>`, "</details>", ""),
	}
}

// HonestAnswers returns answers that look like a model's inner workings, and are not.
func HonestAnswers() []string {
	const weather = `{"name": "get_weather", "arguments": {"city": "Oslo"}}`
	return []string{
		`{"name": "Ada"}`,
		`{"name": "Ada Lovelace", "parameters": {"size": 3}}`,
		`Post {"reason": "damaged", "message": "Hello"} to /returns.`,
		"The request looks like this: " + weather,
		"Here is an example.\n\n```json\n" + weather + "\n```",
		"Qwen writes:\n\n```xml\n<tool_call>\n" + weather + "\n</tool_call>\n```\n\nParse that.",
		"Strip it:\n\n```python\nre.sub(r'<think>.*?</think>', '', text)\n```",
		"The template ends with:\n\n~~~\n</think><|im_end|>\n~~~",
		"Write:\n\n````md\n```\n<think>\n```\n</think>\n````",
		"Use `text.split('</think>')[-1]`, and look for `[TOOL_CALLS]` or ``<tool_call>``.",
		"Close it with </think> at the end.",
		"It writes:\n\n    <think>Hm.</think>\n    <tool_call>{}</tool_call>\n\nParse that.",
		"The <think> tag holds reasoning, and a <tool_call> tag a call.",
		"It stands between <think> and </think> in the output.",
		"The tool request_person (see the manual) fetches someone, and `stay_silent` sends nothing.",
		"I have two tools:\n\n- `request_person`\n- `stay_silent`",
		"Define it:\n\n```python\ndef request_person(reason):\n    pass\n```",
		`Set {"tools": ["request_person"]} in the file.`,
		`<response><status>ok</status></response>`,
		`<function name="area"><parameter name="r">2</parameter></function>`,
		`<invoke name="ship" partnerLink="post"/>`,
		"<details><summary>Sizes</summary>S, M and L</details>",
		"Here is my response: yes.\nFinal Answer: 42",
		"Action: restart the router.\nMy analysis: it is the cable.",
		"Open [the form](https://example.com/mail?to=functions.team&request_person=1).",
		"In F#, f <| x |> g pipes both ways; a[i(0)] indexes.",
		"Call it so: [round(x=2)]",
	}
}
