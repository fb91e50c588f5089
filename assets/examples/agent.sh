#!/bin/sh
# An agent that asks before it acts. Run it with: dogwatch run -- sh agent.sh
echo "looking for old logs" >&2
echo '{"type":"pause","resume_token":1,"message":"Archive the old logs?"}'
read -r answer
case $answer in
*'"type":"resume"'*) echo '{"type":"result","output":"archived"}' ;;
*) echo '{"type":"result","output":"left alone"}' ;;
esac
