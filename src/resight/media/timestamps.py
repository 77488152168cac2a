"""Frames' numbers and times, from a stream's packets."""

import heapq
from typing import TypeAlias

import av

Packet: TypeAlias = "av.Packet[av.VideoStream]"


class Clock:
    """Numbers and times frames by their packets, whether or not they are decoded.

    Attributes:
        reordered: whether packets have come out of order, so that their stamps are true ones.
        interval: the usual seconds between frames.
    """

    def __init__(self, unit: float, interval: float) -> None:
        self.reordered, self.interval, self._unit = False, interval, unit
        self._waiting: list[int] = []
        self._shown = self._shift = 0
        self._first: int | None = None
        self._latest = self._decoded = 0

    def expect(self, packet: Packet) -> None:
        """Note a packet. Stamp it if it has no time, or if the recorder's clock has gone back."""
        if packet.is_discard:
            return
        stamp = packet.dts if packet.pts is None else packet.pts
        following = self._latest + max(1, round(self.interval / self._unit))
        if stamp is None:
            stamp = following - self._shift
        elif self._first is not None and stamp + self._shift < self._latest:
            if packet.is_keyframe:
                self._shift = following - stamp
            else:
                self.reordered = True
        packet.pts = stamp = stamp + self._shift
        if self._first is None:
            self._first = self._latest = stamp
        self._latest = max(stamp, self._latest)
        heapq.heappush(self._waiting, stamp)

    def time_of(self, packet: Packet) -> float:
        """Give the time of a packet that has been noted."""
        return ((packet.pts or 0) - (self._first or 0)) * self._unit

    def pass_over(self, count: int) -> None:
        """Count so many frames as shown."""
        for _ in range(min(count, len(self._waiting))):
            self._next()

    def shown(self, frame: av.VideoFrame, stamped: bool) -> tuple[int, float]:
        """Give a decoded frame's number and time. If it is truly stamped, lost frames count too."""
        self._next()
        while stamped and self._waiting and self._waiting[0] <= (frame.pts or 0):
            self._next()
        return self._shown, max(0, (self._decoded - (self._first or 0)) * self._unit)

    def _next(self) -> None:
        self._shown += 1
        if self._waiting:
            self._decoded = heapq.heappop(self._waiting)
