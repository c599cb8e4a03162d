"""The gate lets the ABI grow, and nothing else."""

import unittest

import gate


def faults_after(old, new):
    header = gate.HEADER.read_text(encoding="utf-8")
    assert old in header
    return gate.broken(gate.recorded_abi(), gate.current_abi(header.replace(old, new, 1)))


class GateTest(unittest.TestCase):
    def test_additions_break_nothing(self):
        for old, new in [
            ("} lb_message_payload_t;", "int added; } lb_message_payload_t;"),
            ("} lb_dialect_t;", "LB_DIALECT_ADDED = 99, } lb_dialect_t;"),
            ("void lb_string_free(char *string);", "void lb_string_free(char *renamed); void lb_added(void);"),
        ]:
            self.assertEqual(faults_after(old, new), [])

    def test_removals_and_changes_are_named(self):
        for old, new, named in [
            ("void lb_string_free(char *string);", "", "lb_string_free"),
            ("lb_decoder_new(uint32_t", "lb_decoder_new(uint64_t", "lb_decoder_new"),
            ("LB_STREAM_END = 2", "LB_STREAM_END = 20", "LB_STREAM_END"),
            ("int64_t chat_id;", "double chat_id;", "chat_id"),
            ("const char *message_type;", "int inserted; const char *message_type;", "message_type"),
            ("} lb_reference_t;", "int added; } lb_reference_t;", "lb_reference_t"),
            ("(*lb_wake_callback_t)(", "(*lb_wake_callback_t)(int added, ", "lb_wake_callback_t"),
        ]:
            self.assertIn(named, "".join(faults_after(old, new)))

    def test_a_member_that_hides_in_64_bit_padding_is_caught_on_32_bits(self):
        change = ("enum lb_reasoning_block_kind_t kind;", "enum lb_reasoning_block_kind_t kind; int inserted;")
        self.assertIn("lb_reasoning_block_t", "".join(faults_after(*change)))


if __name__ == "__main__":
    unittest.main()
