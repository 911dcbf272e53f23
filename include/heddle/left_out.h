/* left_out.h - tells the runtime that this source has code for a later GPU than the CPU presents. */
extern "C" void heddle_note_left_out(const char *place, int architecture, int own);

__attribute__((constructor)) static void heddle_tell_of_left_out() {
    heddle_note_left_out(HEDDLE_LEFT_OUT_AT, HEDDLE_LEFT_OUT_FOR, HEDDLE_LEFT_OUT_ON);
}
