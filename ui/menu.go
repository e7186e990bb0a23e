package ui

import (
	"slices"
	"strings"

	"chathub/chat/config"
	"chathub/ui/markdown"
	"chathub/ui/term"
)

// openMenu lists every action that applies now.
func (a *app) openMenu() {
	a.closeDialog()
	var large, small []choice
	for i := range a.actions {
		x := &a.actions[i]
		if x.name == "menu" || !x.applies(a) {
			continue
		}
		c := choice{label: x.title, words: strings.ReplaceAll(x.name, "_", " "), run: func() {
			if x.applies(a) { // still
				a.do(x)
			}
		}}
		if len(x.keys) > 0 && x.scope&a.focus != 0 {
			c.detail = x.keys[0]
		}
		if x.small {
			small = append(small, c)
		} else {
			large = append(large, c)
		}
	}
	p := &picker{title: "Menu", verb: "do it"}
	p.set(append(large, small...))
	a.dialog = p
}

// openSlashMenu is the menu for a slash typed in the empty composer. If that was the start of a message after
// all, such as a path, what was typed becomes text.
func (a *app) openSlashMenu() {
	a.openMenu()
	p := a.dialog.(*picker)
	p.closed = func() {
		a.draft().Type("/" + p.filter.Text())
		a.draftChanged()
	}
	p.typed = func(string) []choice { return []choice{{label: "Keep it as text", run: p.closed}} }
}

// where names the panes in which an action's keys work, unless that is all of them.
func (x *action) where() string {
	var names []string
	for i, name := range []string{"composer", "messages", "chats", "time travel", "search"} {
		if x.scope&(1<<i) != 0 && x.scope&inPanes != inPanes {
			names = append(names, name)
		}
	}
	if x.scope == inChat|inLists {
		return "outside the composer"
	}
	return strings.Join(names, ", ")
}

func (a *app) openHelp() {
	a.closeDialog()
	a.dialog = newPager("Help", func(width int) (lines []string) {
		t, column := a.theme, min(20, width/3)
		for _, g := range groups() {
			lines = append(lines, t.Heading.Paint(g.title))
			for _, usual := range g.actions {
				x := find(a.actions, usual.name)
				keys, title := flow(x.keys, ", ", column-1), x.title
				if len(keys) == 0 {
					keys = []string{t.Faint.Paint("menu")}
				} else if x.where() != "" {
					title += t.Faint.Paint(" (" + x.where() + ")")
				}
				text := markdown.Wrap(title, width-column)
				for i := range max(len(keys), len(text)) {
					keys, text = append(keys, ""), append(text, "")
					lines = append(lines, term.Fit(t.Accent.Paint(keys[i]), column)+text[i])
				}
				if last := len(lines) - 1; term.Width(lines[last]+x.name)+2 <= width {
					lines[last] = spread(lines[last], t.Border.Paint(x.name), width)
				}
			}
			lines = append(lines, "")
		}
		return append(lines, markdown.Plain("In an empty composer, / opens the menu, up recalls earlier prompts, and left and right "+
			"switch branches. The names on the right rebind keys under [keys] in "+homely(a.config.Path)+".", width)...)
	})
}

func (a *app) chooseTheme() {
	p := &picker{title: "Theme", note: "To keep it, set theme in " + homely(a.config.Path) + "."}
	p.set([]choice{{label: "Dark", run: func() { a.setTheme(true) }}, {label: "Light", run: func() { a.setTheme(false) }}})
	a.dialog = p
}

// chooseUser leaves the app, to be started again on another repository.
func (a *app) chooseUser() {
	user := func(label, name string) choice {
		return choice{label: label, run: func() {
			if name != a.config.User && !a.failed(config.CheckUser(name)) && !a.busy("") {
				a.nextUser = name
				a.quit()
			}
		}}
	}
	a.load(func() result {
		names := slices.DeleteFunc(a.config.Users(), func(name string) bool { return name == a.config.User })
		return func() {
			p := &picker{title: "Switch user", empty: "Type a name to start a new user.", note: "You are " + a.config.User + "."}
			p.typed = func(name string) []choice { return []choice{user("New user "+name, name)} }
			var choices []choice
			for _, name := range names {
				choices = append(choices, user(name, name))
			}
			p.set(choices)
			a.dialog = p
		}
	})
}
