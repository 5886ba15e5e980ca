-- The texts of a rules file that were read while it was still settling. See rulebook.go.
CREATE TABLE settling_rules (path TEXT NOT NULL, text TEXT NOT NULL);
