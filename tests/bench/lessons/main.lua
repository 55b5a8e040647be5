-- The lessons in this folder, as one would write them for LÖVE. Usage: love FOLDER LESSON FRAMES
-- Prints the median time of a frame in ms, after a third of them.
local g, random, sin, cos, floor, pi = love.graphics, love.math.random, math.sin, math.cos, math.floor, math.pi
local lessons = {}

local function between(low, high) return low + random() * (high - low) end
local function fill(r, gr, b, a) g.setColor(r / 255, gr / 255, b / 255, (a or 255) / 255) end
local function veil(r, gr, b, a) fill(r, gr, b, a); g.rectangle("fill", 0, 0, 800, 600) end

local function hsb(hue, saturation, brightness, alpha)
  local sector, s = hue / 255 % 1 * 6, saturation / 255
  local function channel(peak)
    local away = math.abs(sector - peak)
    return brightness * (1 - s * math.max(0, math.min(1, math.min(away, 6 - away) - 1)))
  end
  return channel(0), channel(2), channel(4), alpha
end

function lessons.balls()
  local balls = {}
  for i = 1, 200 do
    balls[i] = { x = random() * 800, y = random() * 600, vx = between(-2, 2), vy = between(-2, 2), radius = between(6, 14) }
  end
  return function()
    g.clear(0.1, 0.1, 0.13)
    for i, ball in ipairs(balls) do
      for j = i + 1, #balls do
        local other = balls[j]
        local gap = math.sqrt((other.x - ball.x) ^ 2 + (other.y - ball.y) ^ 2)
        local overlap = ball.radius + other.radius - gap
        if overlap > 0 and gap > 0 then
          local x, y = (other.x - ball.x) / gap * overlap * 0.05, (other.y - ball.y) / gap * overlap * 0.05
          ball.vx, ball.vy, other.vx, other.vy = ball.vx - x, ball.vy - y, other.vx + x, other.vy + y
        end
      end
      ball.x, ball.y = math.max(0, math.min(800, ball.x + ball.vx)), math.max(0, math.min(600, ball.y + ball.vy))
      if ball.x == 0 or ball.x == 800 then ball.vx = ball.vx * -0.9 end
      if ball.y == 0 or ball.y == 600 then ball.vy = ball.vy * -0.9 end
      if i % 2 == 0 then fill(255, 127, 80) else fill(135, 206, 235) end
      g.circle("fill", ball.x, ball.y, ball.radius)
    end
  end
end

function lessons.cloth()
  local knots, springs = {}, {}
  for i = 0, 1599 do
    knots[i] = { x = 205 + i % 40 * 10, y = 40 + floor(i / 40) * 10, vx = 0, vy = 0, pinned = i < 40 and i % 13 == 0 }
    if i % 40 > 0 then springs[#springs + 1] = { i - 1, i } end
    if i >= 40 then springs[#springs + 1] = { i - 40, i } end
  end
  return function(frame)
    for _, spring in ipairs(springs) do
      local a, b = knots[spring[1]], knots[spring[2]]
      local x, y = b.x - a.x, b.y - a.y
      local length = math.sqrt(x * x + y * y)
      local pull = (length - 10) * 0.4 / length
      a.vx, a.vy, b.vx, b.vy = a.vx + x * pull, a.vy + y * pull, b.vx - x * pull, b.vy - y * pull
    end
    local wind = 0.01 * sin(frame / 60)
    for i = 0, 1599 do
      local knot = knots[i]
      if not knot.pinned then
        knot.vx, knot.vy = (knot.vx + wind) * 0.98, (knot.vy + 0.01) * 0.98
        knot.x, knot.y = knot.x + knot.vx, knot.y + knot.vy
      end
    end
    g.clear(0.08, 0.05, 0.11)
    fill(240, 190, 140)
    for _, spring in ipairs(springs) do
      local a, b = knots[spring[1]], knots[spring[2]]
      g.line(a.x, a.y, b.x, b.y)
    end
  end
end

function lessons.edges()
  local kernel = { { -1, -1, -1 }, { -1, 8, -1 }, { -1, -1, -1 } }
  local photo, filtered = love.image.newImageData(128, 96), love.image.newImageData(128, 96)
  photo:mapPixel(function(x, y)
    local r, gr, b = hsb(floor(love.math.noise(x / 30, y / 30) * 10) * 25, 200, 220)
    return r / 255, gr / 255, b / 255, 1
  end)
  local picture = g.newImage(filtered)
  return function(frame)
    local strength = 1 + 0.5 * sin(frame / 60)
    for y = 1, 94 do
      for x = 1, 126 do
        local red, green, blue = 0, 0, 0
        for j = 1, 3 do
          for i = 1, 3 do
            local r, gr, b = photo:getPixel(x + i - 2, y + j - 2)
            red, green, blue = red + r * kernel[j][i], green + gr * kernel[j][i], blue + b * kernel[j][i]
          end
        end
        filtered:setPixel(x, y, math.abs(red) * strength, math.abs(green) * strength, math.abs(blue) * strength, 1)
      end
    end
    picture:replacePixels(filtered)
    g.clear()
    g.draw(picture, 0, 0, 0, 6.25)
  end
end

function lessons.fireworks()
  local sparks = {}
  return function()
    local x, y, hue = between(100, 700), between(80, 350), random() * 255
    for _ = 1, 150 do
      local angle, speed = random() * 2 * pi, random() * 4
      sparks[#sparks + 1] = { x = x, y = y, vx = speed * cos(angle), vy = speed * sin(angle), hue = hue, life = 20 }
    end
    local alive, lowest = {}, 0
    for _, spark in ipairs(sparks) do
      spark.vy = spark.vy + 0.08
      spark.x, spark.y, spark.life = spark.x + spark.vx, spark.y + spark.vy, spark.life - 1
      if spark.life > 0 then alive[#alive + 1] = spark end
    end
    sparks = alive
    veil(6, 6, 16, 70)
    for _, spark in ipairs(sparks) do
      fill(hsb(spark.hue, 180, 255, spark.life * 12))
      g.circle("fill", spark.x, spark.y, 1.5)
      lowest = math.max(lowest, spark.y)
    end
    fill(255, 255, 255)
    g.print(#sparks .. " sparks, the lowest at " .. floor(lowest + 0.5), 10, 10)
  end
end

function lessons.flow()
  local specks = {}
  for i = 1, 5000 do specks[i] = { x = random() * 800, y = random() * 600, age = i % 200 } end
  return function()
    veil(8, 10, 20, 20)
    for _, speck in ipairs(specks) do
      local angle = love.math.noise(speck.x * 0.004, speck.y * 0.004) * 4 * pi
      speck.x, speck.y, speck.age = speck.x + cos(angle), speck.y + sin(angle), speck.age + 1
      if speck.age > 200 or speck.x < 0 or speck.x > 800 or speck.y < 0 or speck.y > 600 then
        speck.x, speck.y, speck.age = random() * 800, random() * 600, 0
      end
      fill(hsb(130 + speck.age * 0.3, 160, 255, 120))
      g.circle("fill", speck.x, speck.y, 1)
    end
  end
end

function lessons.koch()
  return function(frame)
    local path = "F++F++F"
    for _ = 1, 5 do path = path:gsub("F", "F-F++F-F") end
    g.clear(0.05, 0.08, 0.14)
    fill(190, 225, 255)
    local x, y, heading, turn = 190, 180, 0, pi / 3 + 0.0002 * sin(frame / 60)
    for i = 1, #path do
      local letter = path:sub(i, i)
      if letter == "F" then
        g.line(x, y, x + 1.75 * cos(heading), y + 1.75 * sin(heading))
        x, y = x + 1.75 * cos(heading), y + 1.75 * sin(heading)
      else
        heading = heading + (letter == "+" and turn or -turn)
      end
    end
  end
end

function lessons.life()
  local function grid(cell)
    local rows = {}
    for y = 0, 74 do
      rows[y] = {}
      for x = 0, 99 do rows[y][x] = cell(x, y) end
    end
    return rows
  end
  local cells = grid(function() return random() < 0.3 end)
  local function lives(x, y)
    local count = 0
    for dy = -1, 1 do
      for dx = -1, 1 do
        if (dx ~= 0 or dy ~= 0) and cells[(y + dy) % 75][(x + dx) % 100] then count = count + 1 end
      end
    end
    return count == 3 or (count == 2 and cells[y][x])
  end
  return function()
    cells = grid(lives)
    g.clear(0.06, 0.07, 0.12)
    fill(130, 230, 170)
    for y = 0, 74 do
      for x = 0, 99 do
        if cells[y][x] then g.rectangle("fill", x * 8, y * 8, 7, 7) end
      end
    end
  end
end

function lessons.ripples()
  local now, before, pond = {}, {}, love.image.newImageData(160, 120)
  for i = 0, 160 * 120 - 1 do now[i], before[i] = 0, 0 end
  local picture = g.newImage(pond)
  return function()
    now[random(1, 118) * 160 + random(1, 158)] = 600
    for y = 1, 118 do
      for x = 1, 158 do
        local at = y * 160 + x
        local level = ((now[at - 160] + now[at + 160] + now[at - 1] + now[at + 1]) / 2 - before[at]) * 0.98
        before[at] = level
        pond:setPixel(x, y, (20 + level) / 255, (70 + level) / 255, (130 + level) / 255, 1)
      end
    end
    now, before = before, now
    picture:replacePixels(pond)
    g.draw(picture, 0, 0, 0, 5)
  end
end

function lessons.sorting()
  local bars, swaps_left = {}, 0
  for i = 1, 2000 do bars[i] = i end
  local function swap(i, j) bars[i], bars[j], swaps_left = bars[j], bars[i], swaps_left - 1 end
  local function quicksort(low, high)
    if low >= high or swaps_left <= 0 then return end
    local split = low
    for i = low, high - 1 do
      if bars[i] < bars[high] then swap(i, split); split = split + 1 end
    end
    swap(split, high)
    quicksort(low, split - 1)
    quicksort(split + 1, high)
  end
  return function(frame)
    for i = 1, #bars do swap(i, random(#bars)) end
    swaps_left = 8000 + frame % 100 * 40
    quicksort(1, #bars)
    g.clear(0.07, 0.07, 0.07)
    for i, bar in ipairs(bars) do
      fill(hsb(floor(bar / 10), 170, 240))
      g.rectangle("fill", i * 0.4, 600 - bar * 0.29, 0.4, bar * 0.29)
    end
  end
end

function lessons.tree()
  local function branch(length, depth, time)
    fill(120 + depth * 6, 220 - depth * 10, 90)
    g.setLineWidth(depth * 0.6 + 0.5)
    g.line(0, 0, 0, -length)
    if depth == 0 then return end
    g.translate(0, -length)
    for side = -1, 1, 2 do
      g.push()
      g.rotate(side * 0.42 + 0.04 * sin(time))
      branch(length * 0.76, depth - 1, time)
      g.pop()
    end
  end
  return function(frame)
    g.clear(0.05, 0.06, 0.11)
    g.translate(400, 600)
    branch(140, 12, frame / 60)
  end
end

function love.run()
  local arguments = love.arg.parseGameArguments(arg)
  local frame, count, canvas, times = lessons[arguments[1]](), tonumber(arguments[2]), g.newCanvas(800, 600), {}
  for number = 1, count do
    local began = love.timer.getTime()
    g.setCanvas(canvas)
    g.origin()
    frame(number)
    g.setCanvas()
    -- Reading a pixel waits for the picture.
    canvas:newImageData(1, 1, 0, 0, 1, 1)
    if number > count / 3 then times[#times + 1] = (love.timer.getTime() - began) * 1000 end
  end
  table.sort(times)
  print(times[floor(#times / 2) + 1])
  return function() return 0 end
end
