package ui

import (
	"slices"
	"strings"

	"chathub/chat"
	"chathub/ui/term"
)

// group is the actions under one heading of the help.
type group struct {
	title   string
	actions []action
}

func allActions() (all []action) {
	for _, g := range groups() {
		all = append(all, g.actions...)
	}
	return all
}

func groups() []group {
	return []group{
		{"General", generalActions()},
		{"Writing", writingActions()},
		{"Messages", messageActions()},
		{"Chats", chatActions()},
		{"Time travel", travelActions()},
		{"Search", searchActions()},
		{"Models", modelActions()},
		{"Your history", historyActions()},
		{"Moving", movingActions()},
	}
}

func keys(names string) []string { return strings.Fields(names) }

func generalActions() []action {
	return []action{
		{name: "new", title: "New chat", keys: keys("ctrl+n"), scope: inPanes, run: (*app).newChat},
		{name: "model", title: "Choose a model", keys: keys("ctrl+l"), scope: inPanes, run: (*app).chooseModel},
		{name: "search", title: "Search all chats", keys: keys("ctrl+f"), scope: inPanes, run: (*app).openSearch},
		{name: "time_travel", title: "Time travel", keys: keys("ctrl+t"), scope: inPanes, run: (*app).toggleTravel},
		{name: "import", title: "Import an export", scope: inPanes, when: not(importRuns), run: (*app).chooseImport},
		{name: "menu", title: "Menu", keys: keys("ctrl+p"), scope: everywhere, run: (*app).openMenu, small: true},
		{name: "help", title: "Help", keys: keys("f1"), scope: everywhere, run: (*app).openHelp},
		{name: "back", title: "Stop the reply, close, or return to now", keys: keys("esc"), scope: everywhere, run: (*app).back, small: true},
		{name: "select_text", title: "Select text with the mouse", keys: keys("ctrl+s"), scope: inPanes, run: (*app).toggleBare},
		{name: "theme", title: "Choose the theme", scope: inPanes, run: (*app).chooseTheme},
		{name: "switch_user", title: "Switch user", scope: inPanes, run: (*app).chooseUser},
		{name: "suspend", title: "Suspend", keys: keys("ctrl+z"), scope: everywhere, run: func(a *app) { a.saveDrafts(); a.command(term.Suspend) }},
		{name: "interrupt", title: "Stop the reply, otherwise quit", keys: keys("ctrl+c"), scope: everywhere, run: (*app).interrupt, small: true},
		{name: "quit", title: "Quit", scope: inPanes, run: (*app).quit},
	}
}

func writingActions() []action {
	return []action{
		{name: "send", title: "Send the message", keys: keys("enter"), scope: inComposer, run: (*app).send},
		{name: "newline", title: "New line", keys: keys("alt+enter ctrl+j shift+enter"), scope: inComposer, run: (*app).newLine, small: true},
		{name: "editor", title: "Write in your editor", keys: keys("ctrl+o"), scope: inPanes, run: (*app).writeInEditor},
		{name: "attach", title: "Attach a file", scope: inPanes, run: (*app).chooseAttachment},
		{name: "detach", title: "Remove the last attachment", scope: inPanes, when: hasAttachments, run: (*app).detach},
		{name: "save_again", title: "Save the reply again", scope: inPanes, when: replyUnsaved, run: func(a *app) { a.saveAgain(a.turn()) }},
	}
}

func messageActions() []action {
	return []action{
		{name: "regenerate", title: "Regenerate or retry the reply", keys: keys("ctrl+r"), scope: inPanes, when: hasMessages, run: (*app).regenerate},
		{name: "regenerate_with", title: "Regenerate with another model", keys: keys("m"), scope: inChat, when: hasMessages, run: (*app).regenerateWith},
		{name: "fold", title: "Show or hide reasoning and steps", keys: keys("enter space"), scope: inChat, when: canFold, run: (*app).fold, hint: "fold"},
		{name: "edit", title: "Edit the prompt", keys: keys("e"), scope: inChat, when: has(chat.User), run: (*app).editPrompt, hint: "edit"},
		{name: "copy", title: "Copy the message", keys: keys("y"), scope: inChat, when: hasMessages, run: (*app).copyMessage, hint: "copy"},
		{name: "copy_reply", title: "Copy the last reply", keys: keys("ctrl+y"), scope: inPanes, when: hasMessages, run: (*app).copyReply},
		{name: "copy_code", title: "Copy a code block", keys: keys("c"), scope: inChat, when: hasMessages, run: (*app).copyCode, hint: "code"},
		{name: "save_code", title: "Save a code block to a file", keys: keys("s"), scope: inChat, when: hasMessages, run: (*app).saveCode},
		{name: "rate_up", title: "Rate the reply up", keys: keys("+"), scope: inChat, when: canRate, run: func(a *app) { a.rate(chat.Up) }},
		{name: "rate_down", title: "Rate the reply down", keys: keys("-"), scope: inChat, when: canRate, run: func(a *app) { a.rate(chat.Down) }},
		{name: "unrate", title: "Remove the reply's rating", keys: keys("0"), scope: inChat, when: isRated, run: func(a *app) { a.rate("") }},
		{name: "previous_branch", title: "Previous branch", keys: keys("left h"), scope: inChat, when: hasBranch, run: func(a *app) { a.switchBranch(-1) }},
		{name: "next_branch", title: "Next branch", keys: keys("right l"), scope: inChat, when: hasBranch, run: func(a *app) { a.switchBranch(1) }},
	}
}

func chatActions() []action {
	return []action{
		{name: "chats", title: "Go to the list of chats", scope: inPanes, run: func(a *app) { a.setFocus(inSidebar) }},
		{name: "open", title: "Open the selected chat", keys: keys("enter"), scope: inSidebar, run: (*app).openSelected, hint: "open", small: true},
		{name: "rename", title: "Rename the chat", keys: keys("r f2"), scope: inSidebar, when: hasTarget, run: (*app).rename, hint: "rename"},
		{name: "delete", title: "Delete the chat", keys: keys("d delete"), scope: inSidebar, when: hasTarget, run: (*app).confirmDelete, hint: "delete"},
		{name: "pin", title: "Pin or unpin the chat", keys: keys("p"), scope: inSidebar, when: hasTarget, run: (*app).togglePin, hint: "pin"},
		{name: "archive", title: "Archive or unarchive the chat", keys: keys("a"), scope: inSidebar, when: hasTarget, run: (*app).toggleArchive, hint: "archive"},
		{name: "tag", title: "Tag the chat", keys: keys("t"), scope: inSidebar, when: hasTarget, run: (*app).editTags, hint: "tag"},
		{name: "filter", title: "Filter the list", keys: keys("/"), scope: inLists, run: (*app).startFilter, hint: "filter"},
		{name: "archived", title: "Show archived chats", scope: inPanes, run: (*app).showArchived},
		{name: "deleted", title: "Bring back deleted chats", scope: inPanes, run: (*app).chooseDeleted},
	}
}

func travelActions() []action {
	return []action{
		{name: "check_out", title: "Check out the commit", keys: keys("enter"), scope: inTravel, when: hasCommit, run: (*app).checkOutSelected, hint: "check out"},
		{name: "diff", title: "Show what the commit changed", keys: keys("d"), scope: inTravel, when: hasCommit, run: (*app).showDiff, hint: "diff"},
		{name: "restore", title: "Restore to the commit", keys: keys("r"), scope: inTravel, when: hasCommit, run: (*app).restore, hint: "restore"},
		{name: "restore_all", title: "Restore every chat to the commit", keys: keys("R"), scope: inTravel, when: hasCommit, run: (*app).restoreAll},
		{name: "fork", title: "Fork the chat", keys: keys("f"), scope: inTravel, when: canFork, run: (*app).fork, hint: "fork"},
		{name: "all_commits", title: "List the commits of all chats, or of this one", keys: keys("a"), scope: inTravel, when: travelOpen, run: (*app).toggleAllCommits, hint: "all chats"},
		{name: "date", title: "Jump to a date", keys: keys("t"), scope: inTravel, run: (*app).askDate, hint: "date"},
		{name: "older", title: "Step to the commit before", keys: keys("left h"), scope: inTravel, when: hasCommit, run: func(a *app) { a.stepCommits(1) }, small: true},
		{name: "newer", title: "Step to the commit after", keys: keys("right l"), scope: inTravel, when: hasCommit, run: func(a *app) { a.stepCommits(-1) }, small: true},
	}
}

func searchActions() []action {
	return []action{
		{name: "search_chat", title: "Search only this chat", keys: keys("tab ctrl+f"), scope: inSearch, when: isStored, run: func(a *app) { a.toggleSearch(&a.search.here) }, hint: "this chat"},
		{name: "search_history", title: "Search past commits too", keys: keys("ctrl+t"), scope: inSearch, run: func(a *app) { a.toggleSearch(&a.search.history) }, hint: "history"},
		{name: "search_regex", title: "Search by regular expression", keys: keys("ctrl+r"), scope: inSearch, run: func(a *app) { a.toggleSearch(&a.search.regex) }, hint: "regex"},
		{name: "next_hit", title: "Next search hit", keys: keys("n"), scope: inChat, when: showsHit, run: func(a *app) { a.stepHits(1) }},
		{name: "previous_hit", title: "Previous search hit", keys: keys("N"), scope: inChat, when: showsHit, run: func(a *app) { a.stepHits(-1) }},
	}
}

func modelActions() []action {
	return []action{
		{name: "system", title: "Edit the system prompt", scope: inPanes, when: isNow, run: (*app).editSystem},
		{name: "parameters", title: "Edit the parameters", scope: inPanes, when: isNow, run: (*app).editParams},
		{name: "preset", title: "Use a preset", scope: inPanes, when: isNow, run: (*app).choosePreset},
		{name: "title", title: "Have the model write a title", scope: inPanes, when: isStored, run: func(a *app) { a.writeTitle(a.chat) }},
		{name: "send_whole", title: "Leave no messages out from now on", scope: inPanes, when: leavesOut, run: (*app).sendWhole},
	}
}

func historyActions() []action {
	return []action{
		{name: "stats", title: "Statistics", scope: inPanes, run: (*app).openStats},
		{name: "export", title: "Export this chat", scope: inPanes, when: hasTarget, run: (*app).exportChat},
		{name: "export_all", title: "Export all chats", scope: inPanes, run: (*app).exportAll},
		{name: "cancel_import", title: "Cancel the import", scope: inPanes, when: importRuns, run: func(a *app) { a.importing.cancel() }},
		{name: "import_report", title: "Show the last import's report", scope: inPanes, when: hasReport, run: func(a *app) { a.dialog = a.importing.report }},
		{name: "sync", title: "Sync with the remote", scope: inPanes, run: (*app).syncNow},
		{name: "purge", title: "Purge the chat for good", scope: inPanes, when: hasTarget, run: func(a *app) { a.planPurge(a.target().ID) }},
		{name: "purge_deleted", title: "Purge a deleted chat for good", scope: inPanes, run: (*app).chooseDeletedToPurge},
	}
}

func movingActions() []action {
	const inReading = inChat | inLists
	actions := []action{
		{name: "next_pane", title: "Next pane", keys: keys("tab"), scope: inPanes, run: func(a *app) { a.cycleFocus(1) }},
		{name: "previous_pane", title: "Previous pane", keys: keys("shift+tab"), scope: inPanes, run: func(a *app) { a.cycleFocus(-1) }},
		{name: "write", title: "Go to the composer", keys: keys("i"), scope: inReading, run: func(a *app) { a.setFocus(inComposer) }},
		{name: "up", title: "Previous message, chat or commit", keys: keys("up k"), scope: inReading, run: func(a *app) { a.move(-1) }},
		{name: "down", title: "Next message, chat or commit", keys: keys("down j"), scope: inReading, run: func(a *app) { a.move(1) }},
		{name: "top", title: "Go to the top", keys: keys("home g"), scope: inReading, run: func(a *app) { a.move(-far) }},
		{name: "end", title: "Go to the end", keys: keys("end G"), scope: inReading, run: func(a *app) { a.move(far) }},
		{name: "page_up", title: "Scroll up a page", keys: keys("pgup"), scope: inPanes, run: func(a *app) { a.page(-1) }},
		{name: "page_down", title: "Scroll down a page", keys: keys("pgdown"), scope: inPanes, run: func(a *app) { a.page(1) }},
		{name: "line_up", title: "Scroll up a line", keys: keys("shift+up K"), scope: inReading, run: func(a *app) { a.transcript.Scroll(-1) }},
		{name: "line_down", title: "Scroll down a line", keys: keys("shift+down J"), scope: inReading, run: func(a *app) { a.transcript.Scroll(1) }},
		{name: "chat_top", title: "Scroll to the chat's start", keys: keys("ctrl+home"), scope: inPanes, run: func(a *app) { a.transcript.Select(0) }},
		{name: "chat_end", title: "Scroll to the chat's end", keys: keys("ctrl+end"), scope: inPanes, run: func(a *app) { a.transcript.End() }},
	}
	for i := range actions {
		actions[i].small = true
	}
	return actions
}

func not(when func(*app) bool) func(*app) bool {
	return func(a *app) bool { return !when(a) }
}

func has(role chat.Role) func(*app) bool {
	return func(a *app) bool {
		return slices.ContainsFunc(a.chat.Messages, func(m chat.Message) bool { return m.Role == role })
	}
}

func isNow(a *app) bool       { return a.past == nil }
func isStored(a *app) bool    { return a.stored && isNow(a) }
func hasMessages(a *app) bool { return len(a.chat.Messages) > 0 }
