package shell_test

import (
	"testing"

	"signoff/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Run(m) }
