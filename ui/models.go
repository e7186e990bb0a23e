package ui

import (
	"cmp"
	"slices"
	"strings"

	"chathub/chat"
	"chathub/chat/backend"
	"chathub/chat/config"
	"chathub/ui/term"
)

// models is what is known of the models that there are.
type models struct {
	usual  string // for a chat that has none of its own
	recent []string
	offers map[string]backend.Offer // by backend; one that is missing has not answered yet
	limits map[string]int           // contexts, by model; 0 is unknown
	picker func()                   // redraws the open list of models
}

func (a *app) initModels() {
	m := &a.models
	m.recent, m.offers, m.limits = a.repo.RecentModels(), map[string]backend.Offer{}, map[string]int{}
	if m.usual = a.config.Model; m.usual == "" && len(m.recent) > 0 {
		m.usual = m.recent[0]
	}
}

func (m *models) use(name string) {
	m.recent = slices.Insert(slices.DeleteFunc(m.recent, func(other string) bool { return other == name }), 0, name)
}

// model answers the open chat's next turn. It is "" until one is chosen.
func (a *app) model() string {
	return cmp.Or(a.chat.Model, a.models.usual)
}

// describeModel finds out the context of the open chat's model, unless that is known.
func (a *app) describeModel() {
	model := a.model()
	if _, asked := a.models.limits[model]; asked || model == "" {
		return
	}
	a.models.limits[model] = 0
	a.spawn(func() result {
		info, err := a.manager.Describe(a.ctx, model)
		return func() {
			if a.models.limits[model] = info.Context; err != nil {
				delete(a.models.limits, model) // a turn will say what is wrong, and then it is asked again
			}
		}
	})
}

// findModels asks each backend by itself, so that a slow one holds up no other.
func (a *app) findModels() {
	for _, name := range a.backends.Names() {
		a.spawn(func() result {
			offer := a.backends.Offer(a.ctx, name)
			return func() {
				if a.models.offers[name] = offer; a.models.picker != nil {
					a.models.picker()
				}
			}
		})
	}
}

// found lists the models on offer, and the backends that have not answered yet.
func (a *app) found() (names, waiting []string) {
	for _, name := range a.backends.Names() {
		offer, answered := a.models.offers[name]
		if name == config.Echo {
			offer.Models = []string{config.Echo}
		} else if !answered {
			waiting = append(waiting, name)
		}
		names = append(names, offer.Models...)
	}
	return names, waiting
}

// modelAdvice is for the first run: the models that were found, or how to get one.
func (a *app) modelAdvice() (lines []string) {
	const most = 4
	names, waiting := a.found()
	names = names[:len(names)-1] // echo
	switch {
	case len(names) > 0:
		lines = []string{"Press " + a.keyFor("model") + " to choose a model. These were found:"}
		for _, name := range names[:min(len(names), most)] {
			lines = append(lines, "  "+a.theme.Code.Paint(term.CleanLine(name)))
		}
		if len(names) > most {
			lines = append(lines, "  and more")
		}
		return lines
	case len(waiting) > 0:
		return []string{"Looking for models…"}
	}
	code := a.theme.Code.Paint
	return []string{
		"No model was found. Install Ollama and run " + code("ollama pull gemma3") + ", or set a key such as " + code("OPENAI_API_KEY") + ".", "",
		"To look round without one, press " + a.keyFor("model") + " and choose " + code(config.Echo) + ", which sends your words back.",
	}
}

func (a *app) chooseModel() {
	a.pickModel("Model", func(model string) {
		a.models.usual = model
		a.models.use(model)
		a.spawnWrite(func() result {
			_ = a.repo.UseModel(model) // only a convenience
			return nil
		})
		a.configure("use "+model, func(c *chat.Chat) { c.Model = model })
	})
}

// pickModel lists the recent models at once, and the others as their backends answer.
func (a *app) pickModel(title string, then func(model string)) {
	p := &picker{title: title, empty: "No model matches. Type a whole name, as backend/model."}
	p.typed = func(name string) []choice {
		backend, model, _ := strings.Cut(name, "/")
		if _, err := a.backends.Get(backend); err != nil || model == "" {
			return nil
		}
		return []choice{{label: name, detail: "as typed", run: func() { then(name) }}}
	}
	a.models.picker = func() {
		names, waiting := a.found()
		var choices []choice
		listed := map[string]bool{"": true}
		for i, name := range slices.Concat(a.models.recent, []string{a.model()}, names) {
			c := choice{label: name, run: func() { then(name) }}
			switch {
			case name == a.model():
				c.detail = "current"
			case name == config.Echo:
				c.detail = "no model: sends your words back"
			case i < len(a.models.recent):
				c.detail = "recent"
			}
			if !listed[name] {
				choices, listed[name] = append(choices, c), true
			}
		}
		var notes []string
		for _, name := range a.backends.Names() {
			if slices.Contains(waiting, name) {
				notes = append(notes, "Asking "+name+"…")
			} else if err := a.models.offers[name].Err; err != nil {
				notes = append(notes, name+": "+err.Error()+".")
			}
		}
		p.note = strings.Join(notes, " ")
		p.set(choices)
	}
	a.models.picker()
	a.findModels()
	a.dialog = p
}

// writeTitle has a chat's model write its title.
func (a *app) writeTitle(c *chat.Chat) {
	model := cmp.Or(c.Model, a.models.usual)
	if model == "" {
		a.warn("Choose a model first, with " + a.keyFor("model") + ".")
		return
	}
	a.say("Asking " + model + " for a title…")
	a.spawn(func() result {
		title, err := a.manager.SuggestTitle(a.ctx, c, model)
		return func() {
			if a.say(""); a.failed(err) {
				return
			}
			a.commit(func() (*chat.Chat, string, error) {
				return a.repo.Edit(c.ID, chat.ActionUpdate, "rename to "+title, func(now *chat.Chat) *chat.Chat {
					if now.Title == c.Title { // a title given meanwhile stays
						now.Title = title
					}
					return now
				})
			})
		}
	})
}
