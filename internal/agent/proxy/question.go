package proxy

import (
	"encoding/json"
	"errors"

	"signoff/client"
)

const (
	questionTool         = "escalate_to_human"
	questionInstructions = "Call " + questionTool + " when a person should decide. " +
		"It waits for their answer, which can take hours. Go ahead only if its status is approved."

	questionSchema rawJSON = `{"type":"object","required":["question"],"properties":{
		"question":{"type":"string","description":"What you want to do, and why it needs a person."},
		"context":{"type":"object","description":"What they need to see in order to decide, such as a draft or amounts."},
		"choices":{"type":"array","items":{"type":"string"},"maxItems":20,
			"description":"Short answers to pick from, if yes or no will not do. They may type another."}}}`
)

func questionEntry() tool {
	const description = "Ask a person a question and wait for the answer. " +
		"Word it so that yes means go ahead, or give choices. " +
		"The result's status is approved or rejected, and its answer is what they picked or typed. " +
		"An error means that there is no answer: stop, and do not ask again."
	entry := rawJSON(`{"annotations":{"title":"Ask a person","destructiveHint":false,"openWorldHint":false}}`)
	entry = entry.with("name", toJSON(questionTool)).with("description", toJSON(description))
	return tool(entry.with("inputSchema", toJSON(questionSchema)))
}

// parseQuestion reads the arguments of escalate_to_human.
func parseQuestion(arguments rawJSON) (client.NewRequest, error) {
	var input struct {
		Question string          `json:"question"`
		Context  json.RawMessage `json:"context"`
		Choices  json.RawMessage `json:"choices"`
	}
	if err := json.Unmarshal([]byte(arguments), &input); err != nil {
		return client.NewRequest{}, errors.New("the arguments must be an object whose question is a string")
	}
	draft := client.NewRequest{Question: input.Question, Context: unquoted(input.Context)}
	if input.Choices != nil && json.Unmarshal(unquoted(input.Choices), &draft.Choices) != nil {
		return draft, errors.New("the choices must be a list of strings")
	}
	return draft, nil
}

// unquoted helps the many models that send an object or a list as the text of its JSON.
func unquoted(value json.RawMessage) json.RawMessage {
	var text string
	err := json.Unmarshal(value, &text)
	if err != nil || !json.Valid([]byte(text)) {
		return value
	}
	return json.RawMessage(text)
}
