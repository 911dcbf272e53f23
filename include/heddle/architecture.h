/* architecture.h - tells the runtime which GPU this source was built for, before any static object can ask. */
extern "C" void heddle_note_architecture(int architecture);

__attribute__((constructor(101))) static void heddle_tell_of_architecture() {
    heddle_note_architecture(HEDDLE_ARCHITECTURE);
}
