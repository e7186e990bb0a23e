package chat

import "unicode/utf8"

// Tokens is about how much of a model's context the thread takes without its skip oldest messages. It starts
// from what the backend counted for the newest reply that has a count, and estimates the rest.
func (c *Chat) Tokens(skip int) int {
	total := 0
	for i := len(c.Messages) - 1; i >= skip; i-- {
		m := &c.Messages[i]
		if m.Usage.Input > 0 {
			return total + m.Usage.Input + m.Usage.Output
		}
		total += m.estimate()
	}
	return total + estimate(c.System)
}

// Fit answers a TooLong fault for a request that left out skip messages. It returns how many to leave out so
// that the newest turns fit with room for a reply, or skip itself if only the last turn is left.
func Fit(c *Chat, skip int, fault *BackendError) int {
	size := estimate(c.System)
	for i := skip; i < len(c.Messages); i++ {
		size += c.Messages[i].estimate()
	}
	// The backend's count, where it gave one, corrects our estimate. With no figures at all, halve.
	budget := size / 2
	switch {
	case fault.Limit > 0 && fault.Tokens > fault.Limit:
		budget = size * fault.Limit / fault.Tokens * 3 / 4
	case fault.Limit > 0 && size > fault.Limit:
		budget = fault.Limit * 3 / 4
	}
	fit := skip
	for i := skip; i < len(c.Messages); i++ {
		if i > skip && c.Messages[i].Role == User {
			if fit = i; size <= budget {
				break
			}
		}
		size -= c.Messages[i].estimate()
	}
	return fit
}

func (m *Message) estimate() int {
	const framing, perFile = 4, 1000
	total := framing + estimate(m.Content)
	for _, a := range m.Attachments {
		total += estimate(a.Text)
		if a.SHA256 != "" {
			total += perFile
		}
	}
	return total
}

// estimate counts a token for four ASCII characters, and one for any other, as Japanese costs about that.
func estimate(text string) int {
	quarters := 0
	for _, r := range text {
		if quarters++; r >= utf8.RuneSelf {
			quarters += 3
		}
	}
	return (quarters + 3) / 4
}
