#!/bin/sh
# Exits 0 when the work is done. Add your own tests here.
! grep -F '[ ]' TODO.md
