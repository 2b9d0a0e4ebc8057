// The counted gate that limits how many threads are within LAPACK at once.
#pragma once

// Waits until fewer than `places` other threads are inside. Calls nest, and each needs its leave.
void pd_gate_enter(int places);
void pd_gate_leave(void);

// A thread that waits for others must not keep them out, so it gives up its place meanwhile.
typedef struct {
    int depth, places; // a depth of 0 for a thread that was outside
} pd_gate_hold;

pd_gate_hold pd_gate_suspend(void);
// Any thread that is outside may resume a hold, also several at once.
void pd_gate_resume(pd_gate_hold hold);
