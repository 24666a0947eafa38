// What a reason can say. Counters have the names that nstat prints, less "TcpExt".

export const CAUSES = {
  refused:
    'A RST answered the SYN, so most likely nothing listens on this port (see ss -ltn on the server) or a firewall rejects it',
  strayReset:
    'A RST came but did not acknowledge the SYN, so a client would ignore it, and it is most likely from a middlebox or an old connection (see OutRsts on the server)',
  refusedAtFirst:
    'A RST answered the SYN and its repeat was accepted, so the listener had most likely just started, or several servers share this address (see ss -ltn on each)',

  clientReset:
    "The client answered the SYN-ACK with a RST, as a scanner does, or a host that had given up or never sent the SYN (see the server's EmbryonicRsts)",
  resetAtAck:
    'The server answered the final ACK with a RST, as it does at a full accept queue with tcp_abort_on_overflow=1 (see ListenOverflows), for a cookie that it refuses (see SyncookiesFailed) or when the application aborts',
  resetAtData:
    "The server's only answer to the client's ACK and data or FIN was a RST, so the application aborted (see TCPAbortOnClose), a firewall refuses that data, or the ACK met a full accept queue with tcp_abort_on_overflow=1 (see ListenOverflows) or had a bad cookie (see SyncookiesFailed)",
  resetWhenIdle:
    'The server sent a RST some time after the final ACK, with no data between them, so the application or a firewall most likely gave up on a silent client (see TCPAbortOnData and TCPAbortOnTimeout)',
  resetAtWrongAck:
    "The client's ACK had the wrong number and the server answered with a RST, so it was forged or rewritten on the way (see SyncookiesFailed)",
  resetAtLateAck:
    'The final ACK came over a minute after the SYN-ACK and got a RST, so the cookie or the request had most likely expired (see SyncookiesFailed and tcp_synack_retries)',
  resetUnasked:
    'The server sent a RST after its SYN-ACK with no ACK between them, so it or a firewall most likely gave up on the handshake (see tcp_synack_retries)',

  droppedByListener:
    'The server answered other SYNs on this port but not this one, which points to a full accept queue (see ListenOverflows and somaxconn), a full request queue (see ListenDrops, tcp_max_syn_backlog and tcp_syncookies), loss or a firewall rule for this client',
  droppedAtPort:
    'The server replied to other SYNs but never with a SYN-ACK on this port, so a firewall most likely drops them, or a queue is always full (see ListenDrops)',
  silentServer:
    "Nothing came from this server, so it is down, filtered or out of reach, or the capture holds only one direction of its traffic (see the client's TCPSynRetrans)",
  silentServers:
    "No server replies in this capture, so either it holds one direction only or the SYNs are lost, filtered, dropped or sent to a host that is down (see the server's ListenDrops)",
  noAnswer:
    "No answer came, so the SYN or its answer was lost or filtered, or a queue was full (see the server's ListenDrops)",
  answerForAnother:
    'A SYN-ACK came but acknowledged another number, so the server most likely still holds an earlier request on this tuple, or a middlebox rewrites sequence numbers (see ss -tn state syn-recv)',

  timeWait:
    "The SYN got an old connection's ACK, so the server most likely has this tuple in TIME-WAIT and takes only a higher ISN or a newer timestamp (see ss -tn state time-wait, and the client's ip_local_port_range)",
  timeWaitByTimestamp:
    "The SYN got the old connection's ACK and its timestamp is older than that connection's, so PAWS most likely refused it in TIME-WAIT, as happens when clients share a NAT (see PAWSEstab, or PAWSTimewait on newer kernels)",
  challenged:
    'The SYN got a challenge ACK from a connection that is still open on this tuple, so the client has restarted or the SYN is forged (see TCPSYNChallenge)',

  wrongAck:
    "The client's ACK had the wrong number, so it was forged or rewritten on the way (see the server's SyncookiesFailed)",
  synAckUnheard:
    "The client repeated its SYN after the SYN-ACK had been sent, so replies are most likely lost or filtered on their way to it (see the client's TCPSynRetrans)",
  neverAcknowledged:
    "The SYN-ACK was repeated and never acknowledged, so the client's address is most likely forged, as in a SYN flood, or its ACKs are lost (see TCPSynRetrans and tcp_synack_retries)",
  neverRepeated:
    'The SYN-ACK was neither acknowledged nor repeated, as happens when a cookie goes to a forged address in a SYN flood (see SyncookiesSent and tcp_syncookies)',
  notYetAcknowledged:
    'No ACK for the SYN-ACK was seen, which would point to loss or to a forged address, as in a SYN flood (see SyncookiesSent and TCPSynRetrans)',

  oneDirection:
    "The client acknowledged a SYN-ACK that is not in the capture, which holds one direction only of this connection and so cannot show the server's side",
  synAckMissed: 'The connection was made, but the capture missed its SYN-ACK',
  ackIgnored:
    'The server repeated its SYN-ACK after the final ACK, so its accept queue was full (see ListenOverflows and somaxconn), it defers accept until data comes (see TCPDeferAcceptDrop) or the ACK was lost',
  ackIgnoredOrSlow:
    'A SYN-ACK came after the final ACK, so the accept queue was full (see ListenOverflows and somaxconn), the server defers accept (see TCPDeferAcceptDrop) or the ACK was lost, unless the path is so slow that it only answers a repeated SYN',
  rivalSynAcks:
    'One SYN drew SYN-ACKs with different ISNs, so two servers or a proxy most likely answer for this address, or the SYN was duplicated on its way (see ip neigh, and SyncookiesSent)',
  slowAnswer:
    "The SYN-ACK echoes the timestamp of an earlier SYN, so that one arrived and its answer was lost, or took longer than the client waits (see the server's TCPSynRetrans)",
  finalAckOlder:
    "The final ACK's timestamp is older than the SYN's, which PAWS refuses unless the SYN-ACK was a cookie (see PAWSEstab and tcp_timestamps)",
  dataOlder:
    "New data carried an older timestamp than its sender's last, which PAWS refuses, so a proxy may be rewriting them (see PAWSEstab and tcp_timestamps)",
  synDropped:
    'The SYN was answered only when it was repeated, so the first met a full accept queue (see ListenOverflows and somaxconn), a full request queue (see ListenDrops and tcp_max_syn_backlog) or loss',
  lateSyn:
    'The SYN came again after the connection was made, so it is most likely an old duplicate, which does no harm (see TCPSYNChallenge)',
  synAckRepeated:
    "The server had to repeat its SYN-ACK, so that or the final ACK was lost or late (see the server's TCPSynRetrans)",
  dataRepeated:
    'The client had to repeat its first data before the server said anything, which points to loss, or to a cookie that met a full accept queue (see ListenOverflows and SyncookiesRecv)',
  optionsLost:
    'The SYN-ACK drops SACK and window scaling, as a SYN cookie does when it has no timestamp to keep them in (see SyncookiesSent, tcp_syncookies and tcp_timestamps)',
  timestampMissing:
    'A segment lacks the timestamp option that both ends agreed on, which Linux lets pass but other stacks drop, so a middlebox may be removing it (see tcp_timestamps)',
  simultaneous:
    'Both ends sent a SYN at once, which is legal and rare, and needs no listener (see ss -tn state syn-recv)',
  fastOpenTaken:
    'The server took the data in the SYN by TCP Fast Open, which saved a round trip (see TCPFastOpenPassive)',
  fastOpenRefused:
    "The server did not take the data in the SYN, so the client's Fast Open cookie is stale or Fast Open is off (see TCPFastOpenPassiveFail and tcp_fastopen)",
  fastOpenGranted:
    'The client asked for a Fast Open cookie and got one for next time (see TCPFastOpenCookieReqd)',
  fastOpenIgnored:
    'The client tried TCP Fast Open and got no cookie, so the listener most likely has it turned off (see tcp_fastopen)',
  reused:
    'The client used the tuple of an earlier connection, which is harmless unless its ports run short (see ip_local_port_range and tcp_tw_reuse)',

  // Linux's DCCP has none of TCP's counters.
  dccpRefused:
    'A Reset answered the Request, so most likely nothing listens for this port and service code',
  dccpReset: 'A Reset came after the Response, so one end gave up or its accept queue was full',
  dccpUnanswered:
    'No Response came, so the Request or its answer was lost or filtered, a queue was full, or the capture holds one direction only (see net.dccp.default.request_retries)',
  dccpHalfOpen:
    "The Response was not acknowledged, so it is most likely lost on the way, or the client's address is forged (see net.dccp.default.retries1)",
  dccpRepeated:
    'A Request or a Response had to be repeated, which points to loss or a full queue (see net.dccp.default.request_retries)',
} as const;

/** How a new ISN stands to the old connection: unknown, ahead, level or behind. */
export const STANDINGS = [
  '',
  '; the new ISN is ahead of the number at which the old connection stopped',
  '; the new ISN equals the number at which the old connection stopped',
  '; the new ISN is behind the number at which the old connection stopped',
] as const;

export const CAVEATS = {
  none: '',
  endsTooSoon: '; but the capture ends too soon to tell',
  crowded: '; but too many attempts came at once to follow this one for long enough to tell',
  filtered:
    '; but the capture has only the packets that open connections, so a filter may have left the ACK out',
  filteredOrTooSoon:
    '; but the capture ends too soon to tell, and has only the packets that open connections, so a filter may have left the ACK out',
} as const;
