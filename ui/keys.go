package ui

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"chathub/chat/config"
	"chathub/ui/term"
)

// scope is a set of places in which keys are pressed.
type scope int

const (
	inComposer scope = 1 << iota
	inChat
	inSidebar
	inTravel
	inSearch
	inDialog // any other

	inLists    = inSidebar | inTravel
	inPanes    = inComposer | inChat | inLists
	everywhere = inPanes | inSearch | inDialog
	inText     = inComposer | inSearch | inDialog // where a letter types itself
)

// action is one thing that a person can do. The table of them feeds the keys, the menu, the help and the manual.
type action struct {
	name  string // in the configuration
	title string
	keys  []string
	scope scope           // where its keys work; the menu offers it anywhere
	when  func(*app) bool // whether it applies now; nil is always
	run   func(*app)
	hint  string // its short name on the screen, if it is one of the keys to show
	small bool   // it only moves or types, so the menu lists it last
}

func (x *action) applies(a *app) bool {
	return x.when == nil || x.when(a)
}

// CheckKeys reports the mistakes among the keys of a configuration.
func CheckKeys(c *config.Config) error {
	_, err := bind(c)
	return err
}

// bind returns the table of actions with the configuration's keys in place of the usual ones.
func bind(c *config.Config) ([]action, error) {
	actions := allActions()
	var mistakes []error
	names := slices.Sorted(maps.Keys(c.Keys))
	for _, name := range names {
		mistake := func(format string, args ...any) {
			mistakes = append(mistakes, c.Mistake(fmt.Sprintf(format, args...), "keys", name))
		}
		x := find(actions, name)
		if x == nil {
			mistake("is no action: the help, on f1, lists their names")
			continue
		}
		x.keys = nil
		for _, text := range c.Keys[name] {
			key, ok := term.KeyName(text)
			switch {
			case !ok:
				mistake("names %q, which is no key that a terminal sends: write it as in \"ctrl+g\", \"alt+x\" or \"f2\"", text)
			case x.scope&inText != 0 && (utf8.RuneCountInString(key) == 1 || key == "space"):
				mistake("names %q, which could then not be typed: add ctrl+ or alt+", text)
			default:
				x.keys = append(x.keys, key)
			}
		}
	}
	for _, name := range names {
		if key, other := clash(actions, find(actions, name)); other != nil {
			text := fmt.Sprintf("clashes with %s, which also has %s: give one of them another key", other.name, key)
			mistakes = append(mistakes, c.Mistake(text, "keys", name))
		}
	}
	return actions, errors.Join(mistakes...)
}

// clash finds another action that has one of x's keys in the same place.
func clash(actions []action, x *action) (key string, other *action) {
	for i := range actions {
		if other = &actions[i]; x == nil || other == x || other.scope&x.scope == 0 {
			continue
		}
		for _, key := range x.keys {
			if slices.Contains(other.keys, key) {
				return key, other
			}
		}
	}
	return "", nil
}

func find(actions []action, name string) *action {
	if i := slices.IndexFunc(actions, func(x action) bool { return x.name == strings.ReplaceAll(name, "-", "_") }); i >= 0 {
		return &actions[i]
	}
	return nil
}

// keyFor is how to do an action, for a message: its first key in force, or else by the menu.
func (a *app) keyFor(name string) string {
	if keys := find(a.actions, name).keys; len(keys) > 0 {
		return keys[0]
	}
	return "the menu"
}

// bound reports whether a key is one of an action's.
func (a *app) bound(name string, k term.Key) bool {
	return slices.Contains(find(a.actions, name).keys, k.Name)
}

// scope is where keys go now.
func (a *app) scope() scope {
	switch a.dialog.(type) {
	case nil:
		return a.focus
	case *search:
		return inSearch
	}
	return inDialog
}

// press gives a key to the first that wants it: a filter being typed, an action, or the text that has the caret.
func (a *app) press(k term.Key) {
	a.status.said = ""
	if a.dialog == nil && a.typeInFilter(k) {
		return
	}
	for i := range a.actions {
		if x := &a.actions[i]; x.scope&a.scope() != 0 && slices.Contains(x.keys, k.Name) && x.applies(a) {
			a.do(x)
			return
		}
	}
	switch {
	case a.dialog != nil:
		a.dialog.input(a, k)
	case a.focus == inComposer:
		a.typeInComposer(k)
	}
}

func (a *app) do(x *action) {
	if !x.small {
		a.status.notices = nil
	}
	x.run(a)
}

// paste never acts as keys. Outside a dialog or a filter, it goes to the composer.
func (a *app) paste(text string) {
	switch k := (term.Key{Text: text}); {
	case text == "":
	case a.dialog != nil:
		a.dialog.input(a, k)
	case !a.typeInFilter(k):
		a.setFocus(inComposer)
		a.draft().Paste(text)
		a.draftChanged()
	}
}

// typeInFilter gives a pane's filter the keys that edit text, and reports whether it took this one.
func (a *app) typeInFilter(k term.Key) bool {
	f, reload := &a.sidebar.filter, a.filterSidebar
	if a.focus == inTravel {
		f, reload = &a.travel.filter, func() { a.loadCommits(nil) }
	}
	if !f.typing {
		return false
	}
	if f.input(k) {
		reload()
		return true
	}
	return k.Name == "left" || k.Name == "right" || k.Name == "home" || k.Name == "end"
}

// hints are the keys worth showing among those of the actions that work just in some places.
func (a *app) hints(in scope) (hints []string) {
	for i := range a.actions {
		if x := &a.actions[i]; x.hint != "" && x.scope&in != 0 && x.scope&inPanes != inPanes && x.applies(a) {
			hints = append(hints, a.hint(x.name, x.hint)...)
		}
	}
	return hints
}

// hint is an action's key with a label, or nothing if it has no key.
func (a *app) hint(name, label string) []string {
	if keys := find(a.actions, name).keys; len(keys) > 0 {
		return []string{a.keyHint(keys[0], label)}
	}
	return nil
}

func (a *app) keyHint(key, label string) string {
	return a.theme.Accent.Paint(key) + " " + a.theme.Faint.Paint(label)
}
