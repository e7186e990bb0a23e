package gitstore

// onStep is set only by tests and by a build with the crashtest tag.
var onStep func(name string)

// Step marks a moment between two writes, at which the crash tests kill the process.
func Step(name string) {
	if onStep != nil {
		onStep(name)
	}
}
