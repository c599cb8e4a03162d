// Stands in for bcryptprimitives.dll under Wine 8, which lacks the function that Rust's standard library imports.
#include <windows.h>
// After windows.h, which it needs.
#include <ntsecapi.h>

__declspec(dllexport) BOOL WINAPI ProcessPrng(BYTE *bytes, SIZE_T len) { return RtlGenRandom(bytes, (ULONG)len); }
