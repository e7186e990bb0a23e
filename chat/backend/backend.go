// Package backend owns the services that answer prompts: Ollama, anything that speaks OpenAI's chat
// completions, and echo. Every failure leaves it as a *chat.BackendError that says what to do and holds no key.
package backend

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"chathub/chat"
	"chathub/chat/config"
)

// types makes a backend of each type. Making one contacts nothing and runs nothing.
var types = map[string]func(config.Backend) chat.Backend{
	config.Echo: newEcho,
	"ollama":    newOllama,
	"openai":    newOpenAI,
}

// Set is every backend of a configuration.
type Set struct {
	config   *config.Config
	backends map[string]chat.Backend
}

// NewSet makes the backends of a configuration.
func NewSet(c *config.Config) *Set {
	s := &Set{config: c, backends: map[string]chat.Backend{}}
	for name, settings := range c.Backends {
		if build, ok := types[settings.Type]; ok {
			s.backends[name] = build(settings)
		}
	}
	return s
}

// Check reports a backend whose type is unknown, as a mistake in the configuration.
func (s *Set) Check() error {
	for _, name := range slices.Sorted(maps.Keys(s.config.Backends)) {
		if s.backends[name] == nil {
			known := strings.Join(slices.Sorted(maps.Keys(types)), ", ")
			return s.config.Mistake("must be one of "+known, "backends", name, "type")
		}
	}
	return nil
}

// Get finds a backend by name, in any letter case.
func (s *Set) Get(name string) (chat.Backend, error) {
	if b, ok := s.backends[name]; ok {
		return b, nil
	}
	for _, known := range slices.Sorted(maps.Keys(s.backends)) {
		if strings.EqualFold(known, name) {
			return s.backends[known], nil
		}
	}
	return nil, &chat.BackendError{Fault: chat.UnknownModel, Text: fmt.Sprintf(
		"there is no backend %.80q: name a model as backend/model, where the backend is one of %s; `chathub models` lists them",
		name, strings.Join(s.Names(), ", "))}
}

// Names lists the backends in use: ollama first and echo last.
func (s *Set) Names() []string {
	rank := map[string]int{"ollama": -1, config.Echo: 1}
	names := slices.DeleteFunc(slices.Collect(maps.Keys(s.backends)), func(name string) bool {
		return !s.config.Backends[name].InUse
	})
	slices.SortFunc(names, func(a, b string) int { return cmp.Or(rank[a]-rank[b], cmp.Compare(a, b)) })
	return names
}

// Offer is what one backend said when asked for its models.
type Offer struct {
	Backend string
	Models  []string // as backend/model
	Err     error
}

// Offers asks all the backends in use at once, and answers in the order of Names.
func (s *Set) Offers(ctx context.Context) []Offer {
	names := s.Names()
	offers := make([]Offer, len(names))
	var all sync.WaitGroup
	for i, name := range names {
		all.Go(func() { offers[i] = s.Offer(ctx, name) })
	}
	all.Wait()
	return offers
}

// Offer asks one of the backends in Names.
func (s *Set) Offer(ctx context.Context, name string) Offer {
	models, err := s.backends[name].Models(ctx)
	offer := Offer{Backend: name, Err: err}
	for _, model := range models {
		offer.Models = append(offer.Models, FullName(name, model))
	}
	return offer
}

// FullName is a model's name as people give it: backend/model, or just echo.
func FullName(backend, model string) string {
	if backend == config.Echo {
		return backend
	}
	return backend + "/" + model
}
