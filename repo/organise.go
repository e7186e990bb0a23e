package repo

import (
	"fmt"
	"slices"
	"strings"

	"chathub/chat"
)

// Pin puts a chat at the top of the list, or back in its place.
func (r *Repo) Pin(id string, pinned bool) (*chat.Chat, string, error) {
	return r.organise(id, verb("pin", pinned), func(c *chat.Chat) { c.Pinned = pinned })
}

// Archive folds a chat away from the list, or brings it back. It is searched and counted either way.
func (r *Repo) Archive(id string, archived bool) (*chat.Chat, string, error) {
	return r.organise(id, verb("archive", archived), func(c *chat.Chat) { c.Archived = archived })
}

// Tag gives a chat just these tags.
func (r *Repo) Tag(id string, tags []string) (*chat.Chat, string, error) {
	return r.organise(id, verb("tag", len(tags) > 0)+hashed(tags), func(c *chat.Chat) { c.Tags = tags })
}

// AddTags adds those of the tags that a chat lacks.
func (r *Repo) AddTags(id string, tags []string) (*chat.Chat, string, error) {
	return r.organise(id, "tag"+hashed(tags), func(c *chat.Chat) {
		c.Tags = slices.Concat(c.Tags, without(tags, c.Tags))
	})
}

// RemoveTags takes tags off a chat.
func (r *Repo) RemoveTags(id string, tags []string) (*chat.Chat, string, error) {
	return r.organise(id, "untag"+hashed(tags), func(c *chat.Chat) { c.Tags = without(c.Tags, tags) })
}

// Rate gives a reply, on any branch, the rating chat.Up or chat.Down and a comment. Empty ones take them back.
func (r *Repo) Rate(id, message, rating, text string) (*chat.Chat, string, error) {
	if !slices.Contains([]string{chat.Up, chat.Down, ""}, rating) {
		return nil, "", fmt.Errorf("%q is not a rating: write up or down", rating)
	}
	c, err := r.Load(id)
	if err != nil {
		return nil, "", err
	}
	switch m := c.Tree().Message(message); {
	case m.ID == "":
		return nil, "", notFoundf("chat %s has no message with the id %s", id, message)
	case m.Role != chat.Assistant:
		return nil, "", fmt.Errorf("message %s is not a reply, and only replies are rated", message)
	}
	feedback := chat.Feedback{Rating: rating, Text: strings.TrimSpace(text)}
	return r.organise(id, strings.TrimSpace(verb("rate", rating != "")+" "+rating), func(c *chat.Chat) { *c = *c.Rate(message, feedback) })
}

// organise commits a change to a copy of the chat, under a subject that says what was done to which.
func (r *Repo) organise(id, what string, change func(*chat.Chat)) (*chat.Chat, string, error) {
	c, err := r.Load(id)
	if err != nil {
		return nil, "", err
	}
	return r.Edit(id, chat.ActionUpdate, what+": "+c.Title, func(c *chat.Chat) *chat.Chat {
		change(c)
		return c
	})
}

func verb(do string, on bool) string {
	if on {
		return do
	}
	return "un" + do
}

func hashed(tags []string) string {
	return strings.Join(append([]string{""}, tags...), " #")
}

func without(tags, unwanted []string) []string {
	return slices.DeleteFunc(slices.Clone(tags), func(tag string) bool { return chat.HasTag(unwanted, tag) })
}
