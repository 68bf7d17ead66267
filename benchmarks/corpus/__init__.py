"""The parts of a generated home: language, conversations, the formats that agents store them in, and notes."""
