// Makes MinGW's C runtime expand wildcards in arguments, which the shells of Windows leave to the program.
extern "C" {
int _dowildcard = -1;
}
